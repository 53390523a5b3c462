#!/usr/bin/env bats
# gpu-ptx-gen's three stages, whole and by kernel.

load helpers/stages

setup() {
    enter_sandbox
    write k.ll 'define ptx_kernel void @k() {' '  ret void' '}'
}

# A ptxas that knows PTX up to $1, and otherwise is the toolkit's.
older_ptxas() {
    write ptxas '#!/bin/sh' \
        "[ \"\$1\" != --input-as-string ] || { echo \"current version is '$1'\"; exit 1; }" \
        'exec ptxas "$@"'
    chmod +x ptxas
}

@test "the PTX version is one that ptxas takes" {
    older_ptxas 8.3
    to_cubin k.ll --ptxas ./ptxas
    grep -qx '.version 8.3' out.ptx
}

@test "an architecture that ptxas is too old for is refused" {
    older_ptxas 8.3
    fails gpu-ptx-gen --stage ptx --arch 120 --ptxas ./ptxas -o k.ptx k.ll
    assert_output --partial 'sm_120 needs PTX 8.7, but the toolkit stops at 8.3'
}

@test "PTX needs no ptxas" {
    write toolkit/include/cuda_runtime_api.h '#define CUDART_VERSION 12040'
    back_end ptx k.ll k.ptx --cuda-path toolkit
    grep -qx '.version 8.4' k.ptx
}

@test "a failure of ptxas fails the step, with its words and the file's name" {
    write k.cu '__global__ void k() { asm volatile("no_such_instruction;"); }'
    to_ptx k.cu
    touch out.cubin
    fails gpu-ptx-gen --stage cubin --arch 90 -o out.cubin out.ptx
    assert_output --regexp "ptxas out.ptx, line [0-9]+; error +: Not a name of any known instruction"
    assert_line --partial 'error: out.ptx: in k(): ptxas exited with status 255 for sm_90, at: no_such'
    [[ ! -e out.cubin ]]
}

@test "ptxas reports again when asked to, though nothing changed" {
    to_cubin k.ll -Xptxas -v
    back_end cubin out.ptx out.cubin -Xptxas -v
    assert_output --partial 'registers'
}

@test "with line tables, a cubin does not depend on when the source was saved" {
    write k.cu '__global__ void k(int *p) { *p = 1; }'
    to_cubin k.cu -lineinfo
    mv out.cubin first.cubin
    touch -d '2001-01-01' k.cu
    GPU_STAGES_CACHE_DIR=$PWD/empty back_end cubin out.ptx out.cubin -lineinfo
    cmp first.cubin out.cubin
}

@test "16-bit negation is written in a form that ptxas gets right" {
    write k.ll 'define ptx_kernel void @k(ptr %p) {' '%x = load volatile i16, ptr %p' \
        '%a = call i16 @llvm.abs.i16(i16 %x, i1 false)' 'store volatile i16 %a, ptr %p' \
        '%n = sub i16 0, %x' 'store volatile i16 %n, ptr %p' 'ret void' '}'
    to_cubin k.ll
    run grep -oE '(neg|abs|mul\.lo)\.s16' out.ptx
    assert_output $'mul.lo.s16\nmul.lo.s16'
}

@test "a store by one kernel to a static variable reaches another's load" {
    write k.cu 'static __device__ int flag;' '__global__ void set() { flag = 4242; }' \
        '__global__ void get(int *p) { *p = flag; }'
    to_cubin k.cu
    assert_equal "$(grep -c '^\.global.*flag' out.ptx)" 1
    grep -q 'st\.global.*flag' out.ptx
    grep -q 'ld\.global.*flag' out.ptx
}

@test "variables that no kernel uses stay, for the host" {
    write k.cu '__device__ int unused = 7;' '__constant__ int table[2];' \
        '__global__ void a() {}' '__global__ void b() {}'
    to_cubin k.cu
    grep -q 'unused = 7' out.ptx
    grep -q '\.const.* table' out.ptx
}

@test "each kernel's line table names its own file" {
    write a.cuh '__global__ void a(int *p) { *p = 1; }'
    write k.cu '#include "a.cuh"' '__global__ void b(int *p) { *p = 2; }'
    to_cubin k.cu -lineinfo
    run awk '/\.entry/ { name = $3 } /\.loc/ && !(name in file) { file[name] = $2 }
             /\.file/ { path[$2] = $3 } END { for (k in file) print k, path[file[k]] }' out.ptx
    assert_line --regexp '^_Z1aPi.*a.cuh"$'
    assert_line --regexp '^_Z1bPi.*k.cu"$'
}
