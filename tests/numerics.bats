#!/usr/bin/env bats
# Floating point means what nvcc's switches make it mean.

load helpers/kernels

# Prints the arithmetic instructions that a few operations become under the flags.
arithmetic() {
    compile "$@" <<'EOF'
__global__ void divide(float *p) { *p = p[0] / p[1]; }
__global__ void root(float *p) { *p = 1 / sqrtf(*p); }
__global__ void multiply_add(float *p) { *p = p[0] * p[1] + p[2]; }
EOF
    grep -oE '^\s+(div|rcp|r?sqrt|fma|mul|add)\S*\.f32' out.ptx | xargs
}

@test "by default division and roots are exact, denormals are kept and products are fused" {
    assert_equal "$(arithmetic)" 'div.rn.f32 sqrt.rn.f32 rcp.rn.f32 fma.rn.f32'
}

@test "fast maths approximates and flushes" {
    assert_equal "$(arithmetic --use_fast_math)" 'div.approx.ftz.f32 rsqrt.approx.ftz.f32 fma.rn.ftz.f32'
}

@test "each single switch changes its own operation alone" {
    assert_equal "$(arithmetic --ftz=true)" 'div.rn.ftz.f32 sqrt.rn.ftz.f32 rcp.rn.ftz.f32 fma.rn.ftz.f32'
    assert_equal "$(arithmetic --prec-div=false)" 'div.full.f32 sqrt.rn.f32 rcp.approx.f32 fma.rn.f32'
    assert_equal "$(arithmetic --prec-sqrt=false)" 'div.rn.f32 sqrt.approx.f32 rcp.rn.f32 fma.rn.f32'
    assert_equal "$(arithmetic --fmad=false)" 'div.rn.f32 sqrt.rn.f32 rcp.rn.f32 mul.rn.f32 add.rn.f32'
}

@test "fast maths takes the hardware's sine, and the default does not" {
    local source='__global__ void k(float *p) { *p = sinf(*p); }'
    compile --use_fast_math <<<"$source"
    emits 1 'sin\.approx'
    compile <<<"$source"
    emits 0 'sin\.approx'
}

@test "a float out of an integer's range is clamped to 32 bits, not undefined" {
    compile <<'EOF'
__device__ int to_int(float x) { return x; }
__global__ void k(float x, unsigned char *byte, int *word) { *byte = x; *word = to_int(1e20f); }
EOF
    emits 1 'cvt\.rzi\.u32\.f32'
    emits 1 'st\.global\.b32.*2147483647'
}

@test "the maths library, conversions, atomics and shuffles give nvcc's bits, under the sanitizer too" {
    require_gpu
    GPU_STAGES_ARCHITECTURE=native succeeds "$ROOT/tests/gpu/numerics/build" bundle
    succeeds bundle/run
    require_command compute-sanitizer
    succeeds bundle/run compute-sanitizer --error-exitcode 1
}
