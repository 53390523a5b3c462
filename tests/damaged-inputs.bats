#!/usr/bin/env bats
# An empty or truncated intermediate file is an error that names it.

load helpers/common

setup_file() {
    enter_sandbox
    write k.cu '__global__ void twice(float *p) { p[threadIdx.x] *= 2; }'
    GPU_STAGES_STRICT=1 gpu-nvcc nvcc -arch=sm_90 -c k.cu -o k.o
    cp k.o.gpu/sm_90/k.cu.* k.o.gpu/k.cu.host.o .
    gpu-pack fatbin -o k.cu.fatbin sm_90=k.cu.cubin compute_90=k.cu.ptx
}

# assert_rejects_damage SUFFIX COMMAND...: the command reads the file damaged.SUFFIX.
assert_rejects_damage() {
    local intact=$BATS_FILE_TMPDIR/work/k.cu.$1 percent
    cp "$intact" "damaged.$1"
    succeeds "${@:2}" -o output
    for percent in 0 50 95; do
        head -c $(($(stat -c %s "$intact") * percent / 100)) "$intact" >"damaged.$1"
        fails "${@:2}" -o other-output
        assert_output --partial "damaged.$1"
        [[ ! -e other-output ]]
    done
}

@test "gpu-pack fatbin rejects a damaged cubin and damaged PTX" {
    assert_rejects_damage cubin gpu-pack fatbin sm_90=damaged.cubin
    assert_rejects_damage ptx gpu-pack fatbin compute_90=damaged.ptx
}

@test "gpu-pack embed rejects a damaged fatbin and a damaged host object" {
    assert_rejects_damage fatbin gpu-pack embed --host "$BATS_FILE_TMPDIR/work/k.cu.host.o" damaged.fatbin
    assert_rejects_damage host.o gpu-pack embed --host damaged.host.o "$BATS_FILE_TMPDIR/work/k.cu.fatbin"
}

@test "the stages after the front end reject damaged bitcode and PTX" {
    assert_rejects_damage codegen.bc gpu-ir-link --arch 90 damaged.codegen.bc
    assert_rejects_damage linked.bc gpu-ptx-gen --arch 90 --stage optimize damaged.linked.bc
    assert_rejects_damage optimized.bc gpu-ptx-gen --arch 90 --stage ptx damaged.optimized.bc
    assert_rejects_damage ptx gpu-ptx-gen --arch 90 --stage cubin damaged.ptx
}
