#!/usr/bin/env bats
# Cost grows in step with a project. Work is counted here; tests/bench/scale times it.

load helpers/common
load helpers/cmake

# configuring_work SHAPE COUNT: the bytes of the commands that CMake ran, arguments and all, and of
# the file that Ninja reads on every build.
configuring_work() {
    rm -rf src && "$ROOT/tests/bench/scale-generate" "$1" "$2" .
    # Tracing turns on every optional policy warning.
    configure -Wno-error=author -Wno-author --trace-expand --trace-redirect=trace
    mapfile -t work < <(stat -c %s trace build/build.ninja)
}

@test "twice the sources are twice the work to configure" {
    ! is_sanitized || skip "runs only CMake"
    local shape small medium work
    project CXX <<<'add_gpu_executable(app ARCHITECTURES 90)' && configure
    for shape in settings pack targets packs; do
        configuring_work $shape 10
        small=("${work[@]}")
        configuring_work $shape 50
        medium=("${work[@]}")
        configuring_work $shape 130
        for i in 0 1; do
            (((work[i] - medium[i]) * 10 < (medium[i] - small[i]) * 23)) ||
                fail "$shape: ${small[i]}, ${medium[i]} and ${work[i]} bytes"
        done
    done
}

@test "of a thousand kernels in one file, an edit compiles one again" {
    "$ROOT/tests/bench/scale-generate" kernels 1000 .
    export GPU_STAGES_STRICT=1 GPU_STAGES_CACHE_RESULTS=0
    succeeds gpu-nvcc nvcc -arch=sm_90 -ptx main.cu
    assert_equal "$(grep -c '\.entry' main.ptx)" 1000
    sed -i '/kernel_7(/s/+ 1;/+ 2;/' main.cu
    succeeds gpu-nvcc nvcc -arch=sm_90 -ptx main.cu --show-commands
    assert_equal "$(grep -c '\b1 of 1000\b' <<<"$output")" 2
}
