#!/usr/bin/env bats
# gpu-ir-gen, and the flags that gpu-options sorts for every stage.

load helpers/stages

KERNEL='__global__ void k(int *p) { asm volatile("exit;"); *p = 1; }'

@test "a CUDA source becomes bitcode that can still be optimised" {
    write k.cu "$KERNEL"
    to_bitcode k.cu
    disassemble out.codegen.bc
    assert_output --partial 'ptx_kernel void @_Z1kPi'
    assert_output --partial 'alloca'
    refute_output --partial 'optnone'
}

@test "a comment changes no byte, even above inline assembly" {
    write k.cu "$KERNEL"
    to_bitcode k.cu
    cp -p out.codegen.bc before.bc
    write k.cu '// A comment.' "$KERNEL"
    to_bitcode k.cu
    [[ ! out.codegen.bc -nt before.bc ]]
    cmp before.bc out.codegen.bc
}

@test "the bitcode does not depend on where the source lies, or on a BOM and CRLF" {
    write k.cu '#include <vector>' "$KERNEL"
    to_bitcode k.cu
    mv out.codegen.bc plain.bc
    mkdir 'dé jà'
    { printf '\xef\xbb\xbf' && sed 's/$/\r/' k.cu; } >'dé jà/k.cu'
    to_bitcode "$PWD/dé jà/k.cu"
    cmp plain.bc out.codegen.bc
}

@test "a kernel's body is not in the host half" {
    write k.cu "$KERNEL" 'int main() { k<<<1, 1>>>(0); }'
    succeeds gpu-ir-gen --stage host --arch 90 -o before.ir k.cu
    sed -i 's/= 1;/= 2 + threadIdx.x;/' k.cu
    succeeds gpu-ir-gen --stage host --arch 90 -o after.ir k.cu
    cmp before.ir after.ir
}

@test "the depfile lists this architecture's headers, escaped, and nothing of the cache" {
    write 'new #1 $.h' ''
    write old.h ''
    write k.cu '#if __CUDA_ARCH__ >= 900' '#include "new #1 $.h"' '#else' '#include "old.h"' '#endif'
    to_bitcode k.cu
    run cat out.d
    assert_line --index 0 --regexp '^out.codegen.bc: '
    assert_output --partial 'new\ \#1\ $$.h'
    assert_output --partial 'cuda_runtime.h'
    refute_output --partial 'old.h'
    refute_output --partial "$GPU_STAGES_CACHE_DIR"
}

@test "both halves see the whole list of architectures" {
    write k.cu 'constexpr int list[] = {__CUDA_ARCH_LIST__};' \
        'static_assert(sizeof list == 8 && list[0] == 800 && list[1] == 900, "");'
    to_bitcode k.cu --architectures 90,80-real
    succeeds gpu-ir-gen --stage host --architectures 90,80-real -o k.ir k.cu
}

@test "text IR and bitcode give the same stage" {
    write k.ll 'define ptx_kernel void @k() {' '  ret void' '}'
    to_cubin k.ll
    mv out.cubin from-text.cubin
    llvm-as-22 k.ll -o k.bc
    to_cubin k.bc
    cmp from-text.cubin out.cubin
}

@test "broken IR is refused with its line" {
    write k.ll 'define void @k() {' '  nonsense' '}'
    fails gpu-ir-gen --arch 90 -o k.bc k.ll
    assert_output --partial 'k.ll is not IR that LLVM 22 can read: k.ll:2:3'
}

@test "an error removes the last output" {
    write k.cu "$KERNEL"
    to_bitcode k.cu
    write k.cu '__global__ void k() { missing(); }'
    fails gpu-ir-gen --arch 90 -o out.codegen.bc k.cu
    assert_output --partial "k.cu:1:23: error: use of undeclared identifier 'missing'"
    refute_output --partial nvcc
    [[ ! -e out.codegen.bc ]]
}

@test "an unknown architecture, kind of source or toolkit is refused by name" {
    write k.cu "$KERNEL"
    misused gpu-ir-gen --arch 91 -o k.bc k.cu
    assert_output --partial "'91' is no architecture"
    fails gpu-ir-gen --arch 90 -o k.bc k.txt
    assert_output 'gpu-ir-gen: error: k.txt is not a .cu, .c, .ll, .bc or .mlir file; rename it, or give -x cu'
    fails gpu-ir-gen --arch 90 --cuda-path "$PWD" -o k.bc k.cu
    assert_output --partial "the CUDA toolkit at $PWD has no bin/nvcc"
}

@test "an input is never overwritten or removed" {
    write k.cu "$KERNEL"
    misused gpu-ir-gen --arch 90 -o k.cu k.cu
    misused gpu-ir-gen --arch 90 -o ./k.cu k.cu
    misused gpu-ir-gen --arch 90 -o k.cu missing.bc
    grep -q asm k.cu
    write by_hand.ptx '.version 8.0'
    fails gpu-ptx-gen --stage cubin --arch 90 -o by_hand.ptx missing.cubin
    assert [ -s by_hand.ptx ]
}

# reached FLAG...: the stages whose settings the flags change.
reached() {
    gpu-options -o plain && gpu-options -o changed "$@" || return
    for stage in device host link optimize ptx cubin fatbin; do
        cmp -s "plain.$stage.rsp" "changed.$stage.rsp" || echo "$stage"
    done | xargs
}

@test "each flag reaches only the stages that it can change" {
    assert_equal "$(reached -DX)" 'device host'
    assert_equal "$(reached -Xcompiler=-fvisibility=hidden,-Wall -g)" 'host'
    # nvcc preprocesses device code with these too, and they define __PIC__ and __OPTIMIZE__.
    assert_equal "$(reached -Xcompiler=-fPIC -O3)" 'device host'
    assert_equal "$(reached -Xcompiler -funsigned-char)" 'device host'
    assert_equal "$(reached --ftz=true)" 'link optimize ptx'
    assert_equal "$(reached -Xptxas -O1)" 'cubin fatbin'
    assert_equal "$(reached -Xfatbin=-compress-all)" 'fatbin'
    assert_equal "$(reached --threads 4)" ''
}

@test "a flag that the stages cannot honour is refused, not dropped" {
    for flag in -dlto -ewp --no-such-flag -Xcompiler=--coverage; do
        misused gpu-options -o flags --frontend clang "$flag"
        assert_output --partial 'GPU_FRONTEND auto or nvcc'
    done
    succeeds gpu-options -o flags --frontend nvcc -dlto
}

@test "any macro survives the trip through the stages' response files" {
    RANDOM=7
    local characters=(' ' '"' "'" "\\" '$' '#' '@' '`' ';' 'é' 'x' '=' '*') flags=()
    for index in {1..40}; do
        value=''
        for _ in {1..6}; do value+=${characters[RANDOM % ${#characters[@]}]}; done
        flags+=("-DM$index=$value")
    done
    succeeds gpu-options -o first "${flags[@]}"
    succeeds gpu-options -o second @first.device.rsp
    cmp first.device.rsp second.device.rsp
    eval "read_back=($(<first.device.rsp))"
    # shellcheck disable=SC2154
    assert_equal "$(printf '%s\n' "${read_back[@]}" | grep -e ^--macro=)" \
        "$(printf '%s\n' "${flags[@]/#/--macro=}")"
}

@test "a response file that names itself is refused" {
    write loop.rsp '@loop.rsp'
    misused gpu-options @loop.rsp
    assert_output --partial 'nest more than 16 deep'
}

@test "a C kernel's GPU_CONSTANT table lies in constant memory, where its code reads it" {
    printf '%s\n' '#include <gpu_kernel.h>' 'GPU_CONSTANT int weights[] = {1, 10};' \
        'GPU_KERNEL void k(int *p) { *p = weights[*p]; }' >a.c
    succeeds gpu-ir-gen --arch 90 -o a.bc a.c
    succeeds llvm-dis-22 a.bc -o -
    assert_line --regexp '^@weights = .*addrspace\(4\)'
}
