# For tests of the cache. A checkout is a folder with src/ and inc/.

# Bats's run sets $output.
# shellcheck disable=SC2154

load helpers/stages

setup() {
    enter_sandbox
    use_empty_cache
}

# c_source CHECKOUT EXPRESSION [LINE...]: in C, which is much quicker to parse than CUDA.
c_source() {
    mkdir -p "$1/inc"
    write "$1/src/k.c" '#include <gpu_kernel.h>' "${@:3}" "GPU_KERNEL void k(long *p) { *p = $2; }"
}

# cuda_source CHECKOUT LINE...: a file's tests share their precompiled headers.
cuda_source() {
    export GPU_STAGES_CACHE_DIR=$BATS_FILE_TMPDIR/cache
    mkdir -p "$1/inc"
    write "$1/src/k.cu" "${@:2}"
}

# large_header FILE LINE...: one that is worth precompiling.
large_header() { write "$1" '#pragma once' "// $(printf %040000d 0)" "${@:2}"; }

# parse CHECKOUT [FLAG...]: its one source to CHECKOUT/k.bc, named by full paths as CMake does.
parse() {
    succeeds gpu-ir-gen --show-commands --arch 90 "-I$PWD/$1/inc" "${@:2}" \
        --depfile "$1/k.d" -o "$1/k.bc" "$PWD/$1"/src/k.c*
}

assert_parsed() {
    assert_line --regexp '^\+ .*clang'
}

refute_parsed() {
    refute_line --regexp '^\+ .*clang'
}

# Each also checks the bitcode and the depfile against those of a run without the cache.
hits() {
    parse "$@"
    refute_parsed
    assert_as_uncached "$@"
}

misses() {
    parse "$@"
    assert_parsed
    assert_as_uncached "$@"
}

assert_as_uncached() {
    # shellcheck disable=SC2034 # keeps the caller's
    local output lines status
    mv "$1/k.bc" cached.bc
    sort "$1/k.d" | tr -d '\\ ' >cached.d
    GPU_STAGES_CACHE_RESULTS=0 parse "$@"
    cmp cached.bc "$1/k.bc"
    sort "$1/k.d" | tr -d '\\ ' | diff cached.d -
}

assert_why() {
    succeeds gpu-cache why "$1"
    assert_output --partial "$2"
}

# assert_counts LOCAL_HITS REMOTE_HITS MISSES: since the last time.
assert_counts() {
    succeeds gpu-cache stats
    assert_line --regexp "^all +$1 +$2 +$3\$"
    succeeds gpu-cache zero
}
