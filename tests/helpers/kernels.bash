# Helpers for tests that read the PTX of a few lines of CUDA.

load helpers/stages

# compile [FLAG...] <SOURCE: leaves k.cu's dumps as out.*.
compile() {
    cat >k.cu
    to_cubin k.cu "$@"
}

# emits COUNT PATTERN: how many lines of the PTX match.
emits() {
    local found
    found=$(grep -cE -- "$2" out.ptx) || true
    ((found == $1)) || fail "$(printf '%s\n%s lines match %s, not %s' "$(<out.ptx)" "$found" "$2" "$1")"
}

stays_in_registers() {
    emits 0 '\.local'
}

# The order of the kernel's global loads (L) and stores (S).
access_order() {
    grep -oE '(ld|st)\.global' out.ptx | cut -c1 | tr -d '\n' | tr ls LS
}
