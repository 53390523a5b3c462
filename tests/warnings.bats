#!/usr/bin/env bats
# Warnings are those that nvcc gives, and are errors where they are under nvcc.

load helpers/common

setup() {
    enter_sandbox
}

STRICT_FLAGS=(-Werror all-warnings -Xcompiler '-Wall,-Wextra,-Wshadow')

# assert_like_nvcc STATUS FLAG... <SOURCE: both pass or both fail, and the stages need no fallback.
assert_like_nvcc() {
    cat >a.cu
    run nvcc -arch=sm_90 -c a.cu "${@:2}"
    assert_equal $((status != 0)) "$1"
    GPU_STAGES_STRICT=1 exits "$1" gpu-nvcc nvcc -arch=sm_90 -c a.cu "${@:2}"
}

@test "strict flags bring out no warning that only clang has, nor GCC's in device code" {
    assert_like_nvcc 0 "${STRICT_FLAGS[@]}" <<'CUDA'
#define DEVICE_FUNCTION __device__ inline
class Counter { int unused_field; public: int value; };
struct Declared; class Declared {};
enum Side { LEFT, RIGHT };
DEVICE_FUNCTION int pick(Side side, int unused) { switch (side) { case LEFT: return 1; } return 0; }
__global__ void k(int *p, unsigned n) {
    for (int i = 0; i < n; i++) { int n = pick(LEFT, i); p[i] = n; }
}
int capture(int x) { return [x] { return 1; }(); }
CUDA
    assert_output ''
}

@test "a field that initialises itself gets no warning, as under nvcc" {
    assert_like_nvcc 0 <<<'struct Pair { int first; Pair(const Pair &) : first(first) {} };'
    assert_output ''
}

@test "-Werror fails on the host compiler's warnings in host code" {
    assert_like_nvcc 1 "${STRICT_FLAGS[@]}" <<<'bool less(int a, unsigned b) { return a < b; }'
    assert_output --partial '[-Wsign-compare]'
    GPU_STAGES_STRICT=1 succeeds gpu-nvcc nvcc -arch=sm_90 -c a.cu "${STRICT_FLAGS[@]}" \
        -Xcompiler -Wno-error=sign-compare
    assert_output --partial 'a.cu:1:41: warning: comparison'
}

@test "-Werror fails on the front end's warnings in a kernel, unless their number is suppressed" {
    local source='__global__ void k() { int never_used; }'
    assert_like_nvcc 1 "${STRICT_FLAGS[@]}" <<<"$source"
    assert_output --partial "unused variable 'never_used'"
    assert_like_nvcc 0 "${STRICT_FLAGS[@]}" --diag-suppress 177 <<<"$source"
    assert_output ''
}

@test "--diag-error and -Xcudafe --promote_warnings make errors of the front end's warnings" {
    local source='__device__ int f(int x) { if (x) return 1; }'
    assert_like_nvcc 1 --diag-error 940 <<<"$source"
    assert_like_nvcc 1 -Xcudafe --promote_warnings <<<"$source"
    GPU_STAGES_STRICT=1 succeeds gpu-nvcc nvcc -arch=sm_90 -c a.cu --diag-error 20092
    assert_output --partial '[-Wreturn-type]'
}

@test "a call across execution spaces is an error under -Werror cross-execution-space-call" {
    assert_like_nvcc 1 -Werror cross-execution-space-call <<'CUDA'
int on_host();
template <class T> __host__ __device__ T on_both() { return on_host(); }
__global__ void k(int *p) { *p = on_both<int>(); }
CUDA
    assert_output --partial 'calls on_host(), which the device does not have'
}

@test "a warning that is an error only in the stages' estimate leaves the decision to nvcc" {
    write quiet.h '#pragma nv_diag_suppress 177'
    write a.cu '#include "quiet.h"' '__global__ void k() { int never_used; }'
    succeeds gpu-nvcc nvcc -arch=sm_90 -c a.cu "${STRICT_FLAGS[@]}"
    assert_output --regexp "^gpu-nvcc: using nvcc for a.cu: .*unused variable 'never_used'"
}
