#!/usr/bin/env bats
# The set-up that bin/quickstart and tests/run share, with stand-ins for the package managers.

load helpers/common

# stand_in NAME [SCRIPT]: a command that logs its arguments, then runs the script.
stand_in() {
    printf '#!/bin/sh\necho "%s $*" >>"%s/log"\n%s\n' "$1" "$PWD" "${2:-}" >"commands/$1"
    chmod +x "commands/$1"
}

setup() {
    enter_sandbox
    mkdir commands
    for command in bash chmod dirname env grep ln mkdir sed sort; do ln -s "$(command -v $command)" commands; done
    stand_in id 'echo 0'
    stand_in dpkg-query 'echo "installed cmake, ,"; echo "installed pkgconf, pkg-config (= 1),"
        echo "config-files bats, ,"'
    stand_in apt-cache 'echo "clang-22 | 1:22"'
    for command in apt-get curl tee; do stand_in "$command"; done
    # The machine's own toolkit is hidden.
    sed "s|/usr/local/cuda|$PWD/none|" "$ROOT/.ci/setup.bash" >setup.bash
}

# set_up STATUS COMMANDS
set_up() {
    exits "$1" env -i "HOME=$HOME" "PATH=$PWD/commands" bash -euo pipefail -c ". ./setup.bash; $2"
}

@test "only missing packages are installed, and they are named first" {
    set_up 0 'need_packages cmake pkg-config'
    assert_output ""
    set_up 0 'need_packages cmake bats make'
    assert_output "==> Installing with apt-get: bats make"
    assert_equal "$(grep ^apt-get log)" "apt-get update -q
apt-get install -qy --no-install-recommends bats make"
}

@test "an ordinary user installs through sudo, or is told what to run" {
    stand_in id 'echo 1000'
    set_up 1 'need_packages bats'
    assert_output --partial "sudo is missing"
    stand_in sudo
    set_up 0 'need_packages bats'
    grep -q '^sudo .*apt-get install .* bats$' log
}

@test "LLVM's own repository is added only where the system lacks LLVM 22" {
    stand_in apt-cache
    set_up 0 'need_packages clang-22'
    assert_line --partial "Adding apt.llvm.org"
    grep -q '^tee /etc/apt/sources.list.d/' log
}

@test "without a toolkit or conda, it says how to get one" {
    stand_in nvcc 'echo "Cuda compilation tools, release 11.8, V11.8.89"'
    set_up 1 need_cuda
    assert_line --index 0 --partial "found no CUDA Toolkit 12 or 13"
    assert_output --partial "install micromamba or conda"
}

@test "without a toolkit, conda-forge's is installed once and put on PATH" {
    bin=$HOME/.local/share/gpu-stages/cuda/bin
    stand_in new-nvcc 'echo "release 12.9, V12.9.86"'
    stand_in conda "mkdir -p '$bin' && $(command -v cp) commands/new-nvcc '$bin/nvcc'"
    set_up 0 'need_cuda; command -v nvcc'
    assert_line --index 0 --partial "==> Installing from conda-forge"
    assert_line "$bin/nvcc"
    set_up 0 need_cuda
    assert_equal "$(grep -c '^conda create .*--override-channels -c conda-forge' log)" 1
}

@test "a CMake older than 4.4 is replaced from PyPI, which is announced first" {
    environment=$HOME/.local/share/gpu-stages/cmake
    programs=$environment/lib/python3.11/site-packages/cmake/data/bin
    stand_in cmake 'echo "cmake version 4.10.0"'
    set_up 0 require_cmake
    assert_output ""
    stand_in cmake 'echo "cmake version 3.25.1"'
    stand_in python3 "mkdir -p '$environment/bin' && ln -s '$PWD/commands/pip' '$environment/bin'"
    stand_in new-cmake 'echo "cmake version 4.4.4"'
    stand_in pip "mkdir -p '$programs' && ln -s '$PWD/commands/new-cmake' '$programs/cmake'"
    set_up 0 'require_cmake; cmake --version'
    assert_line --index 0 "==> CMake is missing or older than 4.4."
    assert_line "cmake version 4.4.4"
    set_up 0 require_cmake
    assert_equal "$(grep -c '^pip install .* cmake~=4.4.0$' log)" 1
}

@test "a GCC without C23 is replaced by conda-forge's, or by clang 22 where there is no conda" {
    # shellcheck disable=SC2016
    local commands='require_c23_compiler; echo "CC=${CC:-}"'
    stand_in cc 'echo 13'
    set_up 0 "$commands"
    assert_output "CC="
    stand_in cc 'echo 12.2.0'
    set_up 0 "$commands"
    assert_line --index 0 --partial "cc is older than GCC 13"
    assert_line "CC=clang-22"
    stand_in conda "mkdir -p '$HOME/.local/share/gpu-stages/gcc'"
    set_up 0 "$commands"
    assert_line --index 1 --regexp '^==> Installing from conda-forge .*gxx_impl_linux-64=16$'
    assert_line "CC=$HOME/.local/share/gpu-stages/gcc/gcc"
}
