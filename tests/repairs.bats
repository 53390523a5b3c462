#!/usr/bin/env bats
# Other compilers' IR: what is repaired, and what is refused. tests/gpu/foreign runs the repairs.

load helpers/stages

# kernel_with GLOBALS INSTRUCTION...: writes k.ll, whose kernel k takes the pointer %p.
kernel_with() {
    write k.ll "$1" 'define ptx_kernel void @k(ptr %p) {' "${@:2}" 'ret void' '}'
}

builds() {
    kernel_with "$@"
    to_cubin k.ll
    output=$(<out.ptx)
}

# link_refuses MESSAGE GLOBALS INSTRUCTION...
link_refuses() {
    kernel_with "${@:2}"
    fails gpu-ir-link --arch 90 -o k.bc k.ll
    assert_output --partial "$1"
    assert_output --partial 'gpu-ir-link: error: k.ll'
}

# applied TYPE OPERATION...: instructions that apply each to an %a of that type, and keep the result.
applied() {
    local type=$1 operation
    shift
    for operation; do
        ((++count))
        echo "%a$count = load volatile $type, ptr %p"
        operation=${operation//T/$type}
        echo "%r$count = ${operation//%a/%a$count}"
        echo "call void (...) @keep($(sed -E 's/.* to //; t; s/^(call|[a-z]+) //; s/ [@%].*//' <<<"$operation") %r$count)"
    done
}

@test "every maths intrinsic builds, for scalars and vectors of each width" {
    operations=('call T @llvm.'{sin,cos,tan,asin,acos,atan,sinh,cosh,tanh,exp,exp2,exp10,log,log2,log10,canonicalize}'(T %a)'
        'call T @llvm.'{pow,atan2}'(T %a, T %a)' 'call T @llvm.powi(T %a, i32 1000)'
        'call {T, T} @llvm.'{modf,sincos,sincospi}'(T %a)' 'frem T %a, %a')
    kernel_with 'declare void @keep(...)' "$(for type in bfloat '<2 x half>' double; do
        applied "$type" "${operations[@]}"
    done)"
    to_ptx k.ll -rdc=true
    run grep -c '^\.extern' out.ptx
    assert_output 1
}

@test "wide integers are converted, divided and shifted" {
    kernel_with 'declare void @keep(...)' "$(
        applied i256 {s,u}'itofp T %a to '{half,float} 'call T @llvm.sdiv.fix.sat(T %a, T 7, i32 3)'
        applied '<2 x i65>' 'sitofp T %a to <2 x double>' 'call T @llvm.fshl(T %a, T %a, T %a)' 'udiv T %a, splat (i65 7)'
        applied bfloat 'fpto'{s,u}'i T %a to i200' 'call i64 @llvm.'{lrint,llround}'(T %a)'
    )"
    to_cubin k.ll -rdc=true
}

@test "an approximate sine stays one instruction, and an exact remainder is libdevice's" {
    builds '' '%x = load float, ptr %p' '%y = call afn float @llvm.sin(float %x)' 'store float %y, ptr %p'
    assert_output --partial sin.approx
    builds '' '%x = load float, ptr %p' '%y = frem float %x, 3.0' 'store float %y, ptr %p'
    disassemble out.linked.bc
    assert_output --partial @__nv_fmodf
}

@test "the C library's maths and memory functions are supplied" {
    builds 'declare double @erf(double) declare ptr @memmove(ptr, ptr, i64) declare i32 @bcmp(ptr, ptr, i64)' \
        '%x = load double, ptr %p' '%y = call double @erf(double %x)' 'store double %y, ptr %p' \
        '%q = load volatile ptr, ptr %p' 'call ptr @memmove(ptr %p, ptr %q, i64 100)' \
        '%c = call i32 @bcmp(ptr %p, ptr %q, i64 9)' 'store i32 %c, ptr %p'
    refute_output --partial .extern
}

@test "an array of variable length in a loop builds as IR, and is refused plainly in C" {
    builds '' 'br label %loop' 'loop: %n = load volatile i32, ptr %p' '%top = call ptr @llvm.stacksave()' \
        '%array = alloca i32, i32 %n' 'store volatile ptr %array, ptr %p' 'call void @llvm.stackrestore(ptr %top)' \
        '%more = icmp ne i32 %n, 1' 'br i1 %more, label %loop, label %end' 'end:'
    assert_output --partial stacksave
    write k.c '#include <gpu_kernel.h>' \
        'GPU_KERNEL void k(int *p) { for (int i = 1; i < *p; i++) { int a[i]; a[0] = p[i] = i; } }'
    fails gpu-ir-gen --arch 90 -o k.bc k.c
    assert_line --regexp '^k.c:2:[0-9]+: error: variable length arrays are not supported'
}

@test "C's built-ins and 128-bit integers get the same repairs" {
    write k.c '#include <gpu_kernel.h>' \
        'GPU_KERNEL void k(double *d, __int128 *w) { *d = __builtin_elementwise_pow((double)*w, *d); }'
    to_cubin k.c
}

@test "names that PTX cannot spell keep their own in the pack and in reports" {
    write k.ll '@"a.table" = global i32 1' '@"1st" = internal global i32 1' '@filename = private global i32 1' \
        'define ptx_kernel void @"f(x) é_1"(ptr %p) { store volatile ptr @"1st", ptr %p ret void }' \
        'define ptx_kernel void @WARP_SZ(ptr %p) { store ptr @filename, ptr %p ret void }' \
        'define ptx_kernel void @__gs_mine() { ret void }'
    to_cubin k.ll
    succeeds gpu-pack create -o k.gpupack --source k.ll sm_90=out.cubin
    succeeds gpu-pack list k.gpupack
    assert_line '  kernel f(x) é_1'
    assert_line '  kernel WARP_SZ'
    assert_line '  kernel __gs_mine'
    assert_line '  variable a.table'
    succeeds gpu-inspect report out.cubin
    assert_output --partial 'f(x) é_1'
}

@test "any name comes back from a cubin" {
    RANDOM=8
    letters=(a Z 7 _ __ . '$' : '<' - _2E é)
    for number in {1..60}; do
        name=
        for _ in {0..4}; do name+=${letters[RANDOM % ${#letters[@]}]}; done
        echo "define ptx_kernel void @\"$name$number\"() { ret void }" >>k.ll
        echo "  kernel $name$number" >>expected
    done
    to_cubin k.ll
    succeeds gpu-pack create -o k.gpupack --source k.ll sm_90=out.cubin
    assert_equal "$(gpu-pack list k.gpupack | grep '^  kernel' | sort)" "$(sort expected)"
}

@test "an alias stands for its target, and a kernel's is a kernel" {
    builds '@v = global [2 x i32] zeroinitializer
            @second = alias i32, getelementptr (i32, ptr @v, i64 1)
            @twin = alias void (ptr), ptr @k
            define weak i32 @f() { ret i32 4001 }
            @g = alias i32 (), ptr @f' '%x = call i32 @g()' 'store i32 %x, ptr @second'
    assert_output --regexp '\.entry twin\('
    assert_output --partial '[v+4], 4001'
    refute_output --partial .alias
}

@test "a kernel that is called, or has odd parameters, gets an entry of its own" {
    builds 'define ptx_kernel void @j({} %e, i24 %n, ptr %p) "nvvm.maxntid"="64" { store i32 4001, ptr %p ret void }' \
        'call ptx_kernel void @j({} poison, i24 1, ptr %p)'
    assert_equal "$(grep -c 4001 out.ptx)" 2
    succeeds gpu-pack create -o k.gpupack --source k.ll sm_90=out.cubin
    succeeds gpu-pack list k.gpupack
    assert_output --partial 'parameters (1@0 4@4 8@8), shared 0, threads <= 64'
}

@test "initial values of odd types have the bytes that the IR gives them" {
    builds '@h = global half 1.0  @n = global i24 -2  @bits = global <4 x i1> <i1 1, i1 0, i1 1, i1 1>
            @pair = global [2 x i24] [i24 1, i24 2]'
    assert_output --partial ' h = 15360;'
    assert_output --partial ' n = 16777214;'
    assert_output --partial ' bits = 13;'
    assert_output --partial ' pair[8] = {1, 0, 0, 0, 2};'
}

@test "an atomic update keeps its ordering, in a scope that NVPTX has" {
    builds '' 'atomicrmw xchg ptr %p, i32 1 syncscope("workgroup") acquire' \
        'atomicrmw add ptr %p, i32 1 syncscope("agent") release' 'fence syncscope("singlethread") seq_cst'
    assert_equal "$(grep -oE 'atom\.[a-z.]*(exch|add)|fence[a-z_.]*' out.ptx | xargs)" \
        'atom.global.exch fence.acq_rel.cta fence.release.gpu atom.global.add fence.sc.cta'
}

@test "clang's atomic updates stay relaxed" {
    builds '!llvm.ident = !{!0}  !0 = !{!"clang version 17"}' 'atomicrmw add ptr %p, i32 1 seq_cst'
    refute_output --partial fence
}

@test "exceptions, stack guards, weak references and clashing bounds are dropped" {
    write k.ll 'declare i32 @personality(...)  declare extern_weak void @optional()' \
        'define void @f(ptr %p) noinline { store ptr @optional, ptr %p ret void }' \
        'define ptx_kernel void @k() sspreq "nvvm.maxntid"="256" "nvvm.reqntid"="64" personality ptr @personality {' \
        '%a = alloca [64 x i8]  invoke void @f(ptr %a) to label %next unwind label %thrown' \
        'next: ret void' 'thrown: %e = landingpad {ptr, i32} cleanup  resume {ptr, i32} %e }'
    to_cubin k.ll
    grep -q '^\.reqntid 64' out.ptx
}

@test "a module without a triple or a layout gets NVPTX's, with its alignments" {
    builds '' '%x = load volatile i64, ptr %p'
    assert_output --partial 'ld.volatile.global.b64'
    assert_equal "$(llvm-dis-22 out.codegen.bc -o - | grep '^target')" \
        "$(llvm-dis-22 out.linked.bc -o - | grep '^target')"
}

@test "another layout is taken unless it moves the module's data" {
    builds 'target datalayout = "e-p3:32:32-i64:64"  @s = external addrspace(3) global [0 x i8]' \
        'store i64 1, ptr addrspace(3) @s'
    link_refuses 'k keeps { i8, i64 } in memory, where' 'target datalayout = "e-i64:32"' \
        '%q = getelementptr {i8, i64}, ptr %p, i64 0, i32 1'
    link_refuses 'little-endian with 64-bit pointers' 'target datalayout = "E"'
}

@test "LLVM 7's text and older bitcode keep their annotations" {
    for file in "$ROOT"/tests/fixtures/foreign/nvvm.{ll,bc}; do
        to_ptx "$file"
        output=$(<out.ptx)
        assert_output --regexp '\.entry scale\(.*\.b8 scale_param_1\[8\].*\.maxntid 128.*bar\.sync'
    done
}

@test "LLVM 23's numbers, attributes and intrinsics are read" {
    kernel_with 'declare float @llvm.nvvm.fma.ftz.f32(float, float, float, i32 immarg)
                 define void @f() denormal_fpenv(float: preservesign) { ret void }
                 @text = global [9 x i8] c"float 0.1"' \
        'store volatile float '{f0x40490FDB,f0x00000001,-inf,+qnan,'+snan(0x1)',0.1,0x1.8p3}', ptr %p' \
        'store volatile half '{f0x3C00,0.1}', ptr %p' 'store volatile double 0.1, ptr %p' '%x = load volatile float, ptr %p' \
        '%y = call float @llvm.nvvm.fma.ftz.f32(float %x, float %x, float %x, i32 3)' 'store float %y, ptr %p'
    to_ptx k.ll
    assert_equal "$(grep -oP 'st\.volatile.*, \K[^;]*' out.ptx | xargs)" \
        "$(printf '%d\n' 0x40490FDB 1 -0x800000 0x7FC00000 0x7F800001 0x3DCCCCCD 0x41400000 | xargs) 0x3C00 0x2E66 4591870180066957722"
    grep -q 'fma.rm.ftz.f32' out.ptx
    grep -q '102, 108, 111, 97, 116, 32, 48, 46, 49}' out.ptx
}

@test "debug information does not stop ptxas from optimising" {
    write k.ll 'define ptx_kernel void @k() !dbg !2 { ret void, !dbg !3 }' \
        '!llvm.dbg.cu = !{!0}  !llvm.module.flags = !{!4}  !4 = !{i32 2, !"Debug Info Version", i32 3}' \
        '!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: LineTablesOnly)' \
        '!1 = !DIFile(filename: "k.py", directory: "")  !3 = !DILocation(line: 7, scope: !2)' \
        '!2 = distinct !DISubprogram(name: "k", file: !1, line: 7, type: !DISubroutineType(types: !{}), unit: !0)'
    to_cubin k.ll
    grep -qx '.target sm_90' out.ptx
    grep -q '\.loc.*1 7' out.ptx
    to_ptx k.ll -G
    grep -qx '.target sm_90, debug' out.ptx
}

@test "bitcode of a newer LLVM is refused" {
    fails gpu-ir-gen --arch 90 -o k.bc "$ROOT/tests/fixtures/foreign/newer.bc"
    assert_output --partial 'newer.bc is bitcode of LLVM99.1.8, which is newer than LLVM 22. Have its'
}

@test "an unresolved call suggests the near name" {
    link_refuses '  __nv_sinff, used by k; did you mean __nv_sinf?' \
        'declare void @__nv_sinff()' 'call void @__nv_sinff()'
    link_refuses '  normalize, used by k; did you mean normalise(int)?' \
        'declare void @normalize()  define void @_Z9normalisei(i32) { ret void }' 'call void @normalize()'
    link_refuses 'did you mean llvm.nvvm.membar.gl?' \
        'declare void @llvm.nvvm.membar.lg()' 'call void @llvm.nvvm.membar.lg()'
    link_refuses $'  elsewhere, used by k\n' 'declare void @elsewhere()' 'call void @elsewhere()'
}

@test "an initialiser is worked out while building, or refused" {
    list='@llvm.global_ctors = appending global [1 x {i32, ptr, ptr}] [{i32, ptr, ptr} {i32 1, ptr @start, ptr null}]'
    builds "$list @v = global i32 0  define internal void @start() { store i32 4001, ptr @v ret void }"
    assert_output --partial ' v = 4001;'
    link_refuses 'start is in llvm.global_ctors, which nothing runs on a GPU' \
        "$list define void @start() { store volatile i32 1, ptr null ret void }"
}

@test "variables that a GPU cannot have are refused by name" {
    link_refuses 'the variable v is one for each thread' '@v = thread_local global i32 1'
    link_refuses 'the variable k_param_0 has the name that PTX gives' '@k_param_0 = global i32 1'
    link_refuses 'the variable v is in an address space that holds no' '@v = addrspace(9) global i32 1'
    link_refuses 'the variable v has an initial value, which shared' '@v = addrspace(3) global [1 x i32] [i32 1]'
    link_refuses 'the variable v starts with addresses that lead in a circle' '@v = global ptr @w  @w = global ptr @v'
    link_refuses 'the variable v starts with an address in shared memory' \
        '@s = addrspace(3) global i32 undef  @v = global ptr addrspace(3) @s'
}

@test "instructions that a GPU cannot run are refused, with their function" {
    link_refuses $'k computes with a float of over 64 bits, which a GPU lacks. Use double.\n  %' '' \
        '%x = load fp128, ptr %p' '%y = fadd fp128 %x, %x' 'store fp128 %y, ptr %p'
    link_refuses 'k uses a scalable vector' '' 'load volatile <vscale x 4 x i32>, ptr %p'
    link_refuses 'k uses an integer of over 4096 bits' '' 'load volatile i4097, ptr %p'
    link_refuses 'k uses a vector of over 4096 lanes' '' 'load volatile <4097 x i8>, ptr %p'
    link_refuses 'k calls an intrinsic of another target' '' 'call i64 @llvm.x86.rdtsc()'
    link_refuses 'k has an atomic operation on over 128 bits' '' 'atomicrmw add ptr %p, i256 1 monotonic'
    link_refuses 'k has a misaligned atomic' '' 'store atomic i32 1, ptr %p release, align 1'
    link_refuses 'k stores to constant memory' '@c = addrspace(4) global i32 1' 'store i32 2, ptr addrspace(4) @c'
    link_refuses 'k calls __nv_sinf as another type than its own, float (float)' 'declare double @__nv_sinf(double)' \
        '%x = load double, ptr %p' '%y = call double @__nv_sinf(double %x)' 'store double %y, ptr %p'
    link_refuses 'the kernel j returns i32' 'define ptx_kernel i32 @j() { ret i32 1 }'
}

@test "what cannot work is no error in a branch that is never taken" {
    builds 'define void @f(i1 %c) { br i1 %c, label %x86, label %end
            x86: call i64 @llvm.x86.rdtsc()  br label %end
            end: ret void }' 'call void @f(i1 false)'
}

@test "a module without a kernel gets a warning" {
    write k.ll 'define void @k() { ret void }'
    to_linked k.ll
    assert_output --partial 'warning: out.codegen.bc has no kernel'
}

@test "what only the back end finds is told with the file, the function and a cure" {
    kernel_with '' 'call void @llvm.nvvm.wgmma.fence.sync.aligned()'
    fails gpu-ptx-gen --stage ptx --arch 90 -o k.ptx k.ll
    assert_output 'gpu-ptx-gen: error: k.ll: in k: this architecture or PTX version has no llvm.nvvm.wgmma.fence.sync.aligned. Build for one that has it; some need a suffix, as in 90a.'
    kernel_with '' 'call i32 asm sideeffect "", "={eax}"()'
    fails gpu-ptx-gen --stage ptx --arch 90 -o k.ptx k.ll
    assert_output --regexp '^gpu-ptx-gen: error: k.ll: in k: .*eax.* Inline assembly takes the constraints'
}

@test "a crash of LLVM is told in the same way" {
    ! is_sanitized || skip "the sanitizer reports crashes itself"
    kernel_with '' '%x = load <3 x i8>, ptr %p' '%y = call <3 x i8> @llvm.clmul(<3 x i8> %x, <3 x i8> %x)' \
        'store <3 x i8> %y, ptr %p'
    fails gpu-ptx-gen --stage ptx --arch 90 -o k.ptx k.ll
    assert_output --partial 'gpu-ptx-gen: error: k.ll: in k: LLVM crashed on it. Write that code another way.'
    to_cubin k.ll
}

@test "ptxas's refusal comes with the function and a cure" {
    kernel_with '@tile = addrspace(3) global [50000 x i8] undef' 'store ptr addrspace(3) @tile, ptr %p'
    to_ptx k.ll
    fails gpu-ptx-gen --stage cubin --arch 90 -o k.cubin out.ptx
    assert_line 'gpu-ptx-gen: error: out.ptx: in k: ptxas exited with status 255 for sm_90'
    assert_line --partial 'take it as dynamic shared memory'
}

@test "llvm-stress's modules build" {
    succeeds "$ROOT/tests/fuzz/stress-ir" 1 12
    assert_output '12 built, 0 refused, 0 unclear'
}
