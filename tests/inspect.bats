#!/usr/bin/env bats
# gpu-inspect report, show, explain and diff.

load helpers/common
load helpers/inspect

setup_file() {
    enter_sandbox
    cp "$FIXTURES/kernels.cu" .
    compile plain kernels.cu
    compile lines kernels.cu -lineinfo
    compile spilling kernels.cu -DHELD=64
}

setup() {
    enter_sandbox
    cp -r "$BATS_FILE_TMPDIR"/work/{*.gpu,kernels.cu} .
}

@test "the table has a row for each kernel, demangled, with its line" {
    succeeds gpu-inspect report plain.gpu
    assert_equal "${#lines[@]}" 6
    assert_line --index 0 --regexp '^arch +regs +stack +spill +shared +const +code +bound +occ%'
    assert_line --regexp '^sm_90 +[0-9]+ +128 +0 +0 .* kernels.cu:12 +histogram '
    assert_line --regexp ' 128 +100 +warps .* kernels.cu:5 +ops::scale<float> +global 1x32'
}

@test "lines are the same with and without line information" {
    for build in plain lines; do
        query '[.kernels[].line]' $build.gpu
        assert_output "[19,12,5,5,30]"
    done
}

@test "registers, stack, spills, shared memory and barriers are what ptxas says" {
    for arch in 75 90 120; do
        sed 's/^.target .*/.target sm_75/' spilling.gpu/sm_90/kernels.cu.ptx >k.ptx
        expected=$(assemble $arch k.ptx $arch.gpu -v 2>&1 | awk '
            /properties for/ { name = $NF }
            /stack frame/ { frame = $1 " " $5 " " $9 }
            /Used/ { print name, frame, $5, $8, match($0, /[0-9]+ bytes smem/) ? substr($0, RSTART) + 0 : 0 }' | sort)
        query '[.kernels[] | [.symbol, .stack_bytes, .spill_bytes, .spill_load_bytes, .registers,
            .named_barriers, .shared_bytes] | join(" ")] | sort[]' $arch.gpu
        assert_output "$expected"
        query 'any(.kernels[]; .spill_bytes > 0)' $arch.gpu
        assert_output true
    done
}

@test "a cubin that nvcc made agrees with cuobjdump" {
    require_command cuobjdump
    nvcc -arch=sm_80 -cubin -o theirs.cubin kernels.cu
    query '[.kernels[] | " Function \(.symbol):  REG:\(.registers) STACK:\(.stack_bytes) " +
        "SHARED:\(.shared_bytes) LOCAL:0 CONSTANT[0]:\(.constant_bytes)"] | sort[]' theirs.cubin
    assert_output "$(cuobjdump -res-usage theirs.cubin | grep -A1 Function | paste -d '' - - |
        sed -E 's/ TEXTURE.*//' | awk '{ n = 0; rest = $0
            while (match(rest, /CONSTANT\[[02]\]:[0-9]+/)) {
                n += substr(rest, RSTART + 12); rest = substr(rest, RSTART + RLENGTH) }
            sub(/CONSTANT.*/, "CONSTANT[0]:" n); print }' | sort)"
    query '.kernels[0] | [.arch, .file_constant_bytes]' theirs.cubin
    assert_output '["sm_80",64]'
}

@test "the instruction mix is what nvdisasm shows" {
    require_command nvdisasm
    for arch in 75 90 120; do
        assemble $arch "$FIXTURES/mix.ptx" $arch.gpu
        nvdisasm -c $arch.gpu/*/*.cubin >listing
        for kind in 'loads:LD|LD[GSLC]|LDSM' 'stores:ST|ST[GSL]' 'atomics:ATOM[GS]?|REDG?' \
            'tensor_instructions:.MMA' 'double_instructions:D(ADD|MUL|FMA|SETP)' \
            barrier_instructions:BAR; do
            query "[.kernels[].${kind%%:*}] | add" $arch.gpu
            assert_output "$(grep -cE "\*/ +(@\S+ )?(${kind#*:})[. ]" listing)"
        done
    done
}

@test "loads and stores are counted by space and width" {
    assemble 75 "$FIXTURES/mix.ptx" mix.gpu
    query '.kernels[0].loads_by_space | .constant |= keys' --kernel memory mix.gpu
    assert_output '{"global":{"8":1,"16":1,"64":1,"128":1},"shared":{"32":1,"128":2},"local":{"64":1},"constant":["32"],"generic":{"32":1}}'
    query '.kernels[0].stores_by_space.shared' --kernel memory mix.gpu
    assert_output '{"8":1,"64":1,"128":1}'
}

@test "occupancy is that of the toolkit's calculator" {
    read -ra glib < <(pkg-config --cflags --libs glib-2.0)
    include=$(nvcc --dryrun -c any.c 2>&1 | sed -n 's/^#\$ INCLUDES="-I\([^"]*\)".*/\1/p')
    succeeds cc -O1 -I"$ROOT/lib" -isystem "$include" -o compare "$ROOT/lib/inspect/occupancy.c" \
        "$ROOT/tests/unit/occupancy_test.c" "${glib[@]}"
    succeeds ./compare
    assert_output "300000 launches agree"
}

@test "occupancy goes by the launch bound, the block size and dynamic shared memory" {
    fields='[.kernels[] | [.block_size, .occupancy, .occupancy_limit]] | unique[]'
    query "$fields" --kernel ops::scale plain.gpu
    assert_output '[128,100,"warps"]'
    query "$fields" --kernel ops::scale --block-size 32 plain.gpu
    assert_output '[32,50,"blocks"]'
    query "$fields" --kernel damp --dynamic-shared 100000 plain.gpu
    assert_output '[256,25,"shared"]'
}

@test "figures are null where there is no cubin" {
    rm plain.gpu/*/*.cubin
    query '.kernels[1] | [.name, .arch, .source, .registers, .stack_bytes, .spill_bytes,
        .shared_bytes, .code_bytes]' plain.gpu
    assert_output '["histogram","sm_90","kernels.cu",null,null,null,null,null]'
}

@test "Markdown escapes names, and --sort puts the worst first" {
    succeeds gpu-inspect report --markdown --sort stack_bytes plain.gpu
    assert_line --index 1 --regexp '^\|---\|--:'
    assert_line --index 2 --partial '| histogram |'
    assert_output --partial '| ops::scale\<int\> |'
}

@test "a build folder gives its dumps alone, and tells twins apart" {
    mkdir -p "my buïld/"{checks,b.gpu}
    cp -r plain.gpu "my buïld/a.gpu"
    cp -r plain.gpu "my buïld/b.gpu/Debug"
    echo rubbish >"my buïld/checks/id.cubin"
    succeeds gpu-inspect report --kernel damp "my buïld"
    assert_equal "${#lines[@]}" 3
    assert_line --partial " a.gpu:kernels.cu:19 "
    assert_line --partial " b.gpu/Debug:kernels.cu:19 "
}

@test "overloads go by their signatures, and static kernels by their names" {
    echo '__global__ void k(int *) {} __global__ void k(float *) {}
          static __global__ void own(int *) {} void *use() { return (void *)own; }' >twins.cu
    compile twins twins.cu -rdc=true
    succeeds gpu-inspect report twins.gpu
    assert_line --regexp 'twins.cu +k\(float\*\) '
    assert_line --regexp 'twins.cu:2 +own '
}

@test "what is missing or no dump is named" {
    mkdir empty
    fails gpu-inspect report empty
    assert_output --partial "empty holds no dumps"
    fails gpu-inspect report absent
    assert_output --partial "absent does not exist"
    fails gpu-inspect report kernels.cu
    assert_output --partial "kernels.cu is no dump"
    fails gpu-inspect report --kernel 'nothing*' plain.gpu
    assert_output --partial "no kernel matches 'nothing*'"
    for wrong in "report" "report --sort speed plain.gpu" "report --json --html plain.gpu" \
        "show plain.gpu" "diff plain.gpu" "check plain.gpu" "explain --json plain.gpu" \
        "report -o plain.gpu/sm_90/kernels.cu.ptx plain.gpu"; do
        read -ra words <<<"$wrong"
        misused gpu-inspect "${words[@]}"
    done
}

@test "a cubin that is cut short is refused by name" {
    cubin=lines.gpu/sm_90/kernels.cu.cubin
    size=$(stat -c %s $cubin)
    for length in 0 3 64 $((size / 2)) $((size - 300)) $((size - 1)); do
        head -c $length $cubin >cut.cubin
        fails gpu-inspect report cut.cubin
        assert_output --regexp '^gpu-inspect: error: cut.cubin is a damaged cubin.*build it again$'
    done
}

@test "so is bitcode" {
    truncate -s 2000 plain.gpu/sm_90/kernels.cu.optimized.bc
    fails gpu-inspect report plain.gpu
    assert_output --partial "kernels.cu.optimized.bc is damaged bitcode; build it again"
}

@test "random damage to a cubin gives a report or an error, never a crash" {
    cubin=lines.gpu/sm_90/kernels.cu.cubin
    size=$(stat -c %s $cubin) RANDOM=6
    for ((round = 0; round < 60; round++)); do
        cp $cubin hit.cubin
        # The section headers lie at the end.
        for place in $((RANDOM % size)) $((RANDOM % 4000)) $((size - 1 - RANDOM % 3000)); do
            flip_bit hit.cubin $place $((RANDOM % 8))
        done
        run timeout 20 gpu-inspect report --json hit.cubin
        ((status == 0)) || assert_output --regexp '^gpu-inspect: error: hit.cubin '
    done
}

@test "show gives one kernel at any stage, with its source lines" {
    for stage in 'codegen:alloca' 'linked:alloca' 'ir:fmul double' 'ptx:mul.f64'; do
        succeeds gpu-inspect show --kernel damp --stage "${stage%:*}" lines.gpu
        assert_output --partial "${stage#*:}"
        assert_line --regexp '^(;|//) .*kernels.cu:22: __syncthreads\(\);$'
        assert_output --partial weights
        refute_output --partial histogram
    done
}

@test "SASS comes with its control fields" {
    require_command nvdisasm
    succeeds gpu-inspect show --kernel 'ops::scale<float>' --stage sass lines.gpu
    # The product must wait for the barrier that the load releases.
    barrier=$(sed -nE 's/^[0-9a-f]{4}  S[0-9]{2} [Y-] W([0-5]) .* LDG.*/\1/p' <<<"$output")
    assert_line --regexp " B[0-5-]*${barrier:?}[0-5-]*  FMUL "
    assert_line --partial "kernels.cu:6: data[threadIdx.x] *= factor;"
}

@test "only SASS needs nvdisasm, and its absence is explained" {
    without_nvdisasm 0 report plain.gpu
    without_nvdisasm 0 diff plain.gpu spilling.gpu
    without_nvdisasm 1 show --kernel damp --stage sass plain.gpu
    assert_output --partial "cuda-nvdisasm"
}

@test "explain names the variable and the literal, with their lines" {
    succeeds gpu-inspect explain lines.gpu
    assert_line --partial "kernels.cu:13: bins is declared"
    assert_line --regexp 'kernels.cu:1[56]: bins \(128 bytes\) is indexed by a value known only'
    assert_line --partial "kernels.cu:21: 0.1 is a double"
    assert_line "Local memory or stray double precision: 2 of 5 kernels."
}

@test "explain tells the library's variables from the user's" {
    printf '%s\n' '#include <stdio.h>' 'struct Pair { int a[2]; };' \
        '__global__ void k(float *p, Pair pair, int i) {' 'float wave = sinf(*p), other = 1;' \
        'printf("%d", i);' 'pair.a[i] = 2;' '*p = wave + other + pair.a[i / 2]; }' >k.cu
    compile k k.cu -lineinfo
    succeeds gpu-inspect explain k.gpu
    assert_line --partial "k.cu:4: a variable (28 bytes) serves sin, cos or tan"
    assert_line --regexp 'k.cu:5: a variable \(4 bytes\) holds the arguments of printf'
    assert_line --regexp 'k.cu:[67]: pair \(8 bytes\) is indexed'
}

@test "explain does not take a __grid_constant__ parameter for a copy" {
    write k.cu 'struct Big { int a[64]; };' '__global__ void k(const __grid_constant__ Big big, int *p) {' \
        'int own[32] = {}; for (int i = 0; i < p[3]; i++) own[p[i]]++;' \
        'p[1] = own[p[2]]; asm volatile("" :: "l"(&big)); }'
    compile k k.cu -lineinfo
    succeeds gpu-inspect explain k.gpu
    assert_output --partial "(128 bytes) is indexed"
    refute_output --partial "(256 bytes)"
}

@test "explain passes over doubles that are meant, and tells two variables of a line apart" {
    printf '%s\n' '__global__ void meant(double *p) { *p *= 0.1; }' \
        '__global__ void pick(int *p, int i) {' 'int small[2] = {1, i}, large[50] = {};' \
        'for (int j = 0; j < i; j++) large[p[j]]++;' '*p = small[1] + large[i]; }' >k.cu
    compile k k.cu -lineinfo
    succeeds gpu-inspect explain k.gpu
    assert_line --partial "large (200 bytes) is indexed"
    refute_output --regexp 'meant|small \('
}

@test "explain finds the declarations of variables whose addresses are passed" {
    write k.cu 'struct State { int words[8]; };' \
        '__device__ __noinline__ void fill(int *p) { p[1] = *p; }' \
        '__device__ __noinline__ void advance(State *p) { p->words[1] = p->words[2]; }' \
        '__global__ void k(int *out) {' 'int buffer[16] = {*out};' 'State state = {};' \
        'fill(buffer);' 'advance(&state);' '*out = buffer[1] + state.words[1]; }'
    compile k k.cu -lineinfo
    succeeds gpu-inspect explain k.gpu
    assert_line --partial "k.cu:5: buffer is declared"
    assert_line --partial "k.cu:6: state is declared"
}

@test "a relocatable cubin is read, though its shared memory lies past its end" {
    echo '__global__ void k(int *p) { __shared__ int s[9000]; s[*p] = 1; __syncthreads(); *p = *s; }' >k.cu
    compile k k.cu -rdc=true
    query '.kernels[0].shared_bytes' k.gpu
    assert_output 36000
}

@test "sources are found from a CMake build tree that lies elsewhere" {
    mkdir -p src/{sub,common} build/sub/CMakeFiles/app.dir/__/common build/sub/app.gpu/sm_90/__/common
    mv kernels.cu src/common
    printf '\nCMAKE_HOME_DIRECTORY:INTERNAL=%s\n' "$PWD/src" >build/CMakeCache.txt
    cp plain.gpu/sm_90/* build/sub/app.gpu/sm_90/__/common
    cp -r plain.gpu build/sub/CMakeFiles/app.dir/__/common/kernels.cu.o.gpu
    query '.kernels[] | "\(.file):\(.line)"' --kernel damp build
    assert_output "$PWD/src/common/kernels.cu:19"$'\n'"$PWD/src/common/kernels.cu:19"
}

@test "without line information, explain points at what the source suggests" {
    succeeds gpu-inspect explain spilling.gpu
    assert_line "    kernels.cu:13: perhaps it is bins"
    assert_line "    kernels.cu:21: perhaps it comes from 0.1"
    assert_line --regexp '^    [0-9]+ bytes are spilled .* do not fit in 40 registers'
}

@test "explain and show work from nvcc's PTX" {
    nvcc -arch=sm_90 -lineinfo -ptx -o theirs.ptx kernels.cu
    succeeds gpu-inspect explain theirs.ptx
    assert_line "    kernels.cu:15: reads or writes local memory"
    assert_line --partial "kernels.cu:21: 0.1 is a double"
    succeeds gpu-inspect show --kernel histogram theirs.ptx
    assert_output --partial __local_depot
    fails gpu-inspect show --kernel histogram --stage ir theirs.ptx
}

@test "diff names only the kernel that changed, with both register counts" {
    succeeds gpu-inspect diff plain.gpu spilling.gpu
    assert_line --index 0 "changed: reverse (kernels.cu:30, sm_90)"
    assert_line --index 1 --regexp '^  registers [0-9]+ -> 40, stack_bytes 0 -> '
    assert_line --index 2 "  first differs at: codegen"
    assert_line "1 changed, 0 added, 0 removed, 4 the same"
    refute_output --regexp 'histogram|damp|scale'
}

@test "neither line information nor the order of kernels is a change" {
    { sed -n '1,3p;26,$p' kernels.cu && sed -n 4,25p kernels.cu; } >moved.cu
    mv moved.cu kernels.cu
    compile moved kernels.cu -lineinfo
    succeeds gpu-inspect diff plain.gpu moved.gpu
    assert_output "0 changed, 0 added, 0 removed, 5 the same"
}

@test "an inserted instruction is one line of diff, though all after it is renumbered" {
    sed -i 's/^    float held.*/& __nanosleep(threadIdx.x);/' kernels.cu
    compile slept kernels.cu
    for stage in ir ptx; do
        succeeds gpu-inspect diff --stage $stage plain.gpu slept.gpu
        assert_line --regexp '^\+.*nanosleep'
        output=$(grep -v '^.define' <<<"$output") # its attributes change too
        assert_equal "$(grep -c '^+' <<<"$output") $(grep -c '^-' <<<"$output")" "2 0"
    done
}

@test "the names of IR values are no change, but a loop's hint is" {
    loop() {
        llvm-as-22 -o "$1.optimized.bc" <<<"define ptx_kernel void @k(ptr %p) { br label %$2
            $2: %$3 = load volatile i1, ptr %p
            br i1 %$3, label %$2, label %end, !llvm.loop !0
            end: ret void }
            !0 = distinct !{!0, !1}
            !1 = !{!\"llvm.loop.unroll.count\", i32 $4}"
    }
    loop first .lr.ph gep12 2
    loop renamed 1 .03136 2
    loop hinted .lr.ph gep12 4
    succeeds gpu-inspect diff first.optimized.bc renamed.optimized.bc
    assert_output "0 changed, 0 added, 0 removed, 1 the same"
    succeeds gpu-inspect diff first.optimized.bc hinted.optimized.bc
    assert_line --regexp '^\+ .*unroll.count", i32 4'
}

@test "swapped operands are a change, though only numbers tell" {
    sed 's/%d2, %d2, %d0, %d1/%d2, %d2, %d1, %d0/' "$FIXTURES/mix.ptx" >swapped.ptx
    succeeds gpu-inspect diff "$FIXTURES/mix.ptx" swapped.ptx
    assert_line --regexp '^\+ +fma.rn.f64 %d2, %d2, %d1, %d0;'
    assert_line "1 changed, 0 added, 0 removed, 1 the same"
}

@test "a flag shows at the first stage that it reaches" {
    compile unfused kernels.cu -Xptxas -O0
    succeeds gpu-inspect diff --kernel damp plain.gpu unfused.gpu
    assert_line "  first differs at: sass"
    compile flushed kernels.cu -ftz=true
    succeeds gpu-inspect diff --kernel damp plain.gpu flushed.gpu
    assert_line "  first differs at: linked"
}

@test "diff lists added and removed kernels" {
    sed -i s/damp/calm/ kernels.cu
    compile renamed kernels.cu
    succeeds gpu-inspect diff plain.gpu renamed.gpu
    assert_line "added: calm (kernels.cu:19, sm_90)"
    assert_line --regexp '^removed: damp '
}

@test "10,000 kernels take under 200 MB" {
    ! is_sanitized || skip "the sanitizer reserves terabytes"
    many_kernels many.gpu 100
    (ulimit -d 200000 && gpu-inspect report --json -o many.json many.gpu)
    assert_equal "$(jq '.kernels | length' many.json)" 10000
}
