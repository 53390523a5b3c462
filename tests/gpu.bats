#!/usr/bin/env bats
# The programs of tests/gpu: always built, and run where there is a GPU.

load helpers/common

setup_file() {
    enter_sandbox
    export BUILD=$PWD
    succeeds cmake -S "$ROOT/tests/gpu" -B . -G Ninja -DCMAKE_PREFIX_PATH="$PREFIX" \
        -DCMAKE_CUDA_ARCHITECTURES="$(runnable_architecture)"
    GPU_STAGES_TIMEOUT=900 succeeds ninja
}

@test "every GPU program builds, and says so when there is no GPU" {
    CUDA_VISIBLE_DEVICES='' exits 77 "$ROOT/tests/gpu/run" "$BUILD/programs"
    assert_line "skipped launches"
    assert_line --regexp '^0 passed, 0 failed, [0-9]+ skipped$'
}

@test "every GPU program passes" {
    require_gpu
    succeeds "$ROOT/tests/gpu/run" "$BUILD/programs"
    assert_line --regexp ' 0 failed, 0 skipped$'
}

@test "launch bounds and shared memory in plain C reach the pack" {
    succeeds gpu-pack create -o c.gpupack --source in_c.c \
        "$(printf '%s\n' "$BUILD"/runtime/plain_c.gpu/sm_*/in_c.c.cubin | sed -E 's|.*/(sm_\w+)/.*|\1=&|')"
    succeeds gpu-pack list c.gpupack
    assert_line --partial "parameters (8@0), shared 512, threads <= 128"
}

@test "the runner fails on a failed program, and on a folder without programs" {
    fails "$ROOT/tests/gpu/run" .
    ln -s "$(type -P true)" passes
    succeeds "$ROOT/tests/gpu/run" .
    ln -s "$(type -P false)" breaks
    fails "$ROOT/tests/gpu/run" .
    assert_output $'FAILED with status 1: breaks\nok passes\n1 passed, 1 failed, 0 skipped'
}
