#!/usr/bin/env bats
# -lineinfo and -G.

load helpers/kernels

# Line 3 writes out of bounds.
write_program() {
    cat >k.cu <<'EOF'
struct Four { int cells[4]; };
__device__ void put(int *out, int value) {
    out[threadIdx.x * 1000] = value;
}
__global__ void k(int *out, Four four) {
    int chosen = four.cells[threadIdx.x % 4];
    put(out, chosen);
}
int main() { int *out; cudaMalloc(&out, 4); k<<<1, 2>>>(out, {{41, 42}}); cudaDeviceSynchronize(); }
EOF
}

# machine_code KERNEL
machine_code() {
    readelf --hex-dump=".text.$1" out.cubin 2>/dev/null | grep '^  0x'
}

@test "line information leaves the machine code as it was" {
    local kernel plain
    for kernel in sgemm_registers histogram gemv_int4 rotary_embedding; do
        compile <"$ROOT/tests/bench/kernels/cases/$kernel.cu"
        plain=$(machine_code "$kernel")
        to_cubin k.cu -lineinfo
        assert_equal "$(machine_code "$kernel")" "$plain"
    done
}

@test "line information names the line of an inlined store, and reaches the cubin" {
    write_program
    to_cubin k.cu -lineinfo
    assert_equal "$(awk '$1 == ".loc" { line = $3 } /st\.global/ { print line }' out.ptx)" 3
    emits 1 '\.file.*k\.cu"'
    run readelf --section-headers --wide out.cubin
    assert_output --partial .debug_line
}

@test "-G keeps functions and describes variables, by-value parameters included" {
    write_program
    to_cubin k.cu -G
    emits 1 '^\.target.*debug'
    emits 1 '^\.func _Z3putPii'
    succeeds llvm-dwarfdump-22 --name=chosen --name=four out.cubin
    assert_equal "$(grep -c DW_AT_location <<<"$output")" 2
}

@test "compute-sanitizer names the faulty line, with -lineinfo and with -G" {
    require_gpu
    require_command compute-sanitizer
    write_program
    for flag in -lineinfo -G; do
        GPU_STAGES_STRICT=1 succeeds gpu-nvcc nvcc -arch=native "$flag" k.cu -o k
        fails compute-sanitizer --error-exitcode 1 ./k
        assert_output --partial 'k.cu:3'
    done
}
