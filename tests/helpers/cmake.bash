# Helpers for tests that build a small consumer project in the current folder.

# Bats's run sets $output.
# shellcheck disable=SC2154

# project LANGUAGE... <<<COMMANDS
project() {
    {
        echo "cmake_minimum_required(VERSION 4.4)"
        echo "project(consumer LANGUAGES $*)"
        echo "find_package(GpuStages REQUIRED)"
        cat
    } >CMakeLists.txt
}

# kernel FILE [EXPRESSION [LINE...]]: a kernel, named after its file, that stores the expression.
# C is much quicker to parse than CUDA, so tests use it wherever the language does not matter.
kernel() {
    local name head='__global__'
    name=$(basename "${1%.*}")
    [[ $1 != *.c ]] || head=$'#include <gpu_kernel.h>\nGPU_KERNEL'
    write "$1" "${@:3}" "$head void $name(int *out) { *out = ${2:-1}; }"
}

# Symlinks, except for nvcc, whose own directory is taken for the toolkit's. $CUDA/bin/nvcc may be a
# wrapper script, which would lead back to the original.
copy_toolkit() {
    local nvcc
    for nvcc in "$CUDA"/bin/nvcc*; do [[ $(head -c 4 "$nvcc") != $'\x7fELF' ]] || break; done
    mkdir -p "$1/bin"
    ln -s "$CUDA"/{include,lib*,nvvm} "$1"
    ln -s "$CUDA"/bin/{ptxas,fatbinary,nvcc.profile} "$1/bin"
    cp "$nvcc" "$1/bin/nvcc"
    # conda's toolkit has a second nvcc there, which is the one that CMake finds.
    cp -rs "$CUDA/targets" "$1"
    find "$1/targets" -name nvcc -exec ln -sf "$PWD/$1/bin/nvcc" {} \;
}

try_configure() {
    exits "$1" cmake -S . -B build -G "${GENERATOR:-Ninja}" -Werror=author \
        -DCMAKE_PREFIX_PATH="$PREFIX" "${@:2}"
}

configure() { try_configure 0 "$@"; }

# refused MESSAGE [ARGUMENT...]: configuring fails with that one error, however CMake wraps it.
refused() {
    try_configure 1 "${@:2}"
    assert_equal "$(grep -c '^CMake Error' <<<"$output")" 1
    output=$(tr -s ' \n' ' ' <<<"$output")
    assert_output --partial "$1"
}

build() { succeeds cmake --build build -j 1 "$@"; }

configure_and_build() {
    configure "$@"
    build
}

assert_up_to_date() {
    build "$@"
    assert_equal "$(grep -E '^\[[0-9]+/' <<<"$output" |
        grep -Ev 'Checking the toolchain and the sources|Re-checking globbed directories')" ""
}

# assert_stores VALUE PTX: that is the constant which the file's kernel stores.
assert_stores() {
    grep -Eq "(mov\.[bu]32|st\.global).*[[:space:]]$1;" "$2" ||
        fail "$2 does not store $1: $(grep -E 'mov|st\.' "$2")"
}

# assert_images PACK IMAGE...
assert_images() {
    succeeds gpu-pack list "$1"
    assert_equal "$(grep -oE '\b(sm|compute)_[0-9]+[af]?' <<<"$output" | sort -u | xargs)" \
        "$(printf '%s\n' "${@:2}" | sort | xargs)"
}

# For files whose tests all look at one project, built by setup_file().
enter_shared_project() {
    enter_sandbox
    cd "$BATS_FILE_TMPDIR/work" || return
}
