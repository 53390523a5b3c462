#!/usr/bin/env bats
# What every tool's command line has in common.

load helpers/common

setup() {
    enter_sandbox
    mapfile -t tools < <(basename -s .c "$ROOT"/bin/gpu-*.c)
    ((${#tools[@]} >= 5))
}

@test "--help gives the usage" {
    for tool in "${tools[@]}"; do
        succeeds "$tool" --help
        assert_line --index 0 --regexp "^Usage: $tool "
    done
}

@test "--version gives the name and the version" {
    for tool in "${tools[@]}"; do
        succeeds "$tool" --version
        assert_output --regexp "^$tool [0-9]+\.[0-9]+\.[0-9]+$"
    done
}

@test "no arguments, or an unknown one, is misuse" {
    for tool in "${tools[@]}"; do
        misused "$tool"
        assert_line --index 0 --regexp "^$tool: error: "
        assert_line "Try '$tool --help'."
        # gpu-nvcc leaves flags that it does not know to nvcc.
        [[ $tool == gpu-nvcc ]] || misused "$tool" --no-such-option
    done
}

@test "gpu-watch refuses -h rather than print GLib's empty help" {
    misused gpu-watch -h
    assert_line --index 0 "gpu-watch: error: Unknown option -h"
}

@test "a response file gives arguments, even as Windows saves it" {
    printf '\xEF\xBB\xBF"--version"\r\n' >"my arguménts"
    for tool in "${tools[@]}"; do
        succeeds "$tool" "@my arguménts"
        assert_output --regexp "^$tool [0-9]"
    done
}

@test "a missing response file is named, and one that names itself is refused" {
    echo @loop >loop
    for tool in "${tools[@]}"; do
        fails "$tool" @missing
        assert_output --regexp "^$tool: error: .*missing"
        misused "$tool" @loop
    done
}

@test "the toolkit is the one behind a script that poses as nvcc" {
    wrap local/bin/nvcc "$CUDA/bin/nvcc"
    echo '__global__ void fill(int *out) { *out = 1; }' >a.cu
    PATH=$PWD/local/bin:$PATH CUDA_PATH='' succeeds gpu-ir-gen --show-commands --arch 90 -o a.bc a.cu
    assert_output --partial -- "--cuda-path=$CUDA"
}
