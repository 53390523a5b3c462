# For tests of the fallback to nvcc.

# Bats's run sets $output.
# shellcheck disable=SC2154

# nvcc accepts a constant outside its enumeration's range, and clang does not.
# shellcheck disable=SC2034
ONLY_FOR_NVCC='enum Small { ZERO, ONE }; template <Small> struct Holder {}; Holder<static_cast<Small>(9)> holder;'

# assert_fallback_line SOURCE_REGEX CAUSE_REGEX: $output has exactly one such line.
assert_fallback_line() {
    assert_equal "$(grep -c 'using nvcc' <<<"$output")" 1
    assert_line --regexp "^gpu-[a-z-]+: using nvcc for .*$1: .*$2"
    refute_output --partial 'error'
}

assert_made_by_nvcc() { grep -q 'NVIDIA NVVM Compiler' "$1" || fail "nvcc did not make $1"; }
assert_made_by_llvm() { grep -q 'LLVM NVPTX' "$1" || fail "LLVM did not make $1"; }

# assert_embeds OBJECT CUBIN: the object, whose fatbin is not compressed, holds exactly those bytes.
assert_embeds() {
    [[ $(od -An -v -tx1 "$1" | tr -d ' \n') == *"$(od -An -v -tx1 "$2" | tr -d ' \n')"* ]] ||
        fail "$1 does not hold $2"
}

# count_commands PROGRAM_REGEX: among those that --show-commands has put in $output.
count_commands() { grep -cE "^\+ [^ ]*($1) " <<<"$output" || true; }
