#!/usr/bin/env bats
# gpu-ir-link.

load helpers/stages

# library NAME VALUE: a bitcode library whose answer() returns VALUE.
library() {
    write "$1.ll" 'define i32 @answer() {' "  ret i32 $2" '}'
}

CALLER='extern "C" __global__ void k(int *p) { *p = answer(); }'

@test "only the needed parts of libdevice are linked" {
    write k.cu '__global__ void k(float *p) { *p = expf(*p); }'
    to_linked k.cu
    disassemble out.linked.bc
    assert_output --regexp 'define internal [^@]*@__nv_expf'
    refute_output --partial '__nv_sinf'
}

@test "a library's function is inlined into its caller" {
    library first 4001
    write k.cu 'extern "C" __device__ int answer();' "$CALLER"
    to_bitcode k.cu
    succeeds gpu-ir-link --arch 90 -o k.bc out.codegen.bc first.ll
    back_end optimize k.bc k.optimized.bc
    disassemble k.optimized.bc
    assert_output --partial 'store i32 4001'
    refute_output --partial '@answer'
}

@test "each library overrides the module and the libraries before it" {
    library first 4001
    library second 4002
    write k.cu 'extern "C" __device__ int answer() { return 4000; }' "$CALLER"
    to_bitcode k.cu
    succeeds gpu-ir-link --arch 90 -o k.bc out.codegen.bc first.ll second.ll
    disassemble k.bc
    assert_output --partial 'ret i32 4002'
    refute_output --regexp 'ret i32 400[01]'
}

@test "a library's function with other parameters is refused" {
    library first 1
    write k.cu 'extern "C" __device__ int answer(int);' '__global__ void k(int *p) { *p = answer(1); }'
    to_bitcode k.cu
    fails gpu-ir-link --arch 90 -o k.bc out.codegen.bc first.ll
    assert_output --partial 'first.ll defines answer with 0 parameters, but it has 1 elsewhere'
}

@test "an undefined symbol is an error, demangled, with its caller" {
    write k.cu 'namespace ns { __device__ float missing(float); }' \
        '__global__ void caller(float *p) { *p = ns::missing(*p); }'
    to_bitcode k.cu
    fails gpu-ir-link --arch 90 -o k.bc out.codegen.bc
    assert_line '  ns::missing(float), used by caller(float*)'
    [[ ! -e k.bc ]]
    succeeds gpu-ir-link --arch 90 -rdc=true -o k.bc out.codegen.bc
}

@test "a symbol as long as CUTLASS's is demangled too" {
    name=$(printf 'n%01500d' 0)
    write k.cu "__device__ void $name(int);" "__global__ void k() { $name(1); }"
    to_bitcode k.cu
    fails gpu-ir-link --arch 90 -o k.bc out.codegen.bc
    assert_line "  $name(int), used by k()"
}

@test "an undefined symbol that optimising removes is no error" {
    write k.cu '__device__ void unsupported();' \
        '__device__ void pick(int n) { if (n > 4) unsupported(); }' \
        '__global__ void k() { pick(3); }'
    to_cubin k.cu
}

@test "printf, assert, malloc and dynamic shared memory need no definition" {
    write k.cu '#include <cassert>' 'extern __shared__ int room[];' \
        '__global__ void k(void **p) { assert(*p); free(*p); *p = malloc(8); printf("%d", *room); }'
    to_cubin k.cu
}

@test "IR for another target is refused" {
    write k.ll 'target triple = "x86_64-pc-linux-gnu"'
    fails gpu-ir-link --arch 90 -o k.bc k.ll
    assert_output 'gpu-ir-link: error: k.ll is IR for x86_64-pc-linux-gnu; generate it for nvptx64-nvidia-cuda'
}
