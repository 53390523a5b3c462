# Loaded by every Bats file. Each test starts in an empty folder, with a throwaway home.
#
#   GPU_STAGES_PREFIX      the install or build tree under test (default: build/)
#   GPU_STAGES_TEST_CACHE  the cache that all tests share (default: one for this Bats run)
#   GPU_STAGES_TIMEOUT     seconds that one command may take (default: 300)
#
# A file that needs a setup() of its own calls enter_sandbox first.

# Bats's run sets these.
# shellcheck disable=SC2154

bats_require_minimum_version 1.5.0
bats_load_library bats-support
bats_load_library bats-assert

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
PREFIX=${GPU_STAGES_PREFIX:-$ROOT/build}
# The nvcc on PATH may be a script that runs the toolkit's.
CUDA=${CUDA_UNDER_TEST:-$(realpath "$(nvcc -v where 2>&1 | sed -n 's/^#\$ _HERE_=//p')/..")}
export ROOT PREFIX CUDA CUDA_UNDER_TEST=$CUDA

# Works in setup_file() too, where the folder is one that the file's tests share.
enter_sandbox() {
    local sandbox=${BATS_TEST_TMPDIR:-$BATS_FILE_TMPDIR}
    mkdir -p "$sandbox/home" "$sandbox/work"
    export HOME=$sandbox/home PATH=$PREFIX/bin:$PATH LC_ALL=C.UTF-8
    export GPU_STAGES_CACHE_DIR=${GPU_STAGES_TEST_CACHE:-$BATS_RUN_TMPDIR/cache}
    unset XDG_CACHE_HOME GPU_STAGES_STRICT CUDAARCHS CUDAFLAGS MAKEFLAGS
    cd "$sandbox/work" || return
}

setup() {
    enter_sandbox
}

# exits STATUS COMMAND...: runs it under the time limit. $output has stdout and stderr.
exits() {
    local expected=$1
    shift
    run timeout --kill-after=5 "${GPU_STAGES_TIMEOUT:-300}" "$@"
    ((status == expected)) ||
        fail "$(printf '$ %s\nstatus %s, not %s\n%s' "$*" "$status" "$expected" "$output")"
}

succeeds() { exits 0 "$@"; }
fails() { exits 1 "$@"; }
misused() { exits 2 "$@"; }

# write FILE LINE...: leaves a file alone that already says so.
write() {
    mkdir -p "$(dirname "$1")"
    printf '%s\n' "${@:2}" | cmp -s - "$1" || printf '%s\n' "${@:2}" >"$1"
}

# write_script FILE LINE...
write_script() {
    write "$1" '#!/bin/sh' "${@:2}"
    chmod +x "$1"
}

# wrap FILE PROGRAM [LINE]: a stand-in that runs the program, and then the line.
wrap() { write_script "$1" "'$2' \"\$@\" || exit" "${3-}"; }

# flip_bit FILE [OFFSET [BIT]]: by default in its middle.
flip_bit() {
    local at=${2:-$(($(stat -c %s "$1") / 2))}
    printf %b "\\x$(printf %x $(($(od -An -tu1 -j "$at" -N 1 "$1") ^ 1 << ${3:-0})))" |
        dd of="$1" bs=1 seek="$at" conv=notrunc status=none
}

has_gpu() {
    nvidia-smi -L 2>/dev/null | grep -q '^GPU '
}

# For programs that the test will run if it can.
runnable_architecture() {
    if has_gpu; then echo native; else echo 90; fi
}

# Without a GPU, a program says so and exits with 77.
assert_runs() {
    if has_gpu; then succeeds "$@"; else exits 77 "$@"; fi
}

require_gpu() {
    has_gpu || skip "needs an NVIDIA GPU"
}

require_command() {
    command -v "$1" >/dev/null || skip "needs $1"
}

is_sanitized() {
    ldd "$PREFIX/bin/gpu-pack" | grep -q libasan
}

# example PAGE TEXT: the first block of code in that page of the manual which holds the text.
example() {
    awk -v text="$2" '
        /^```/ && inside && index(block, text) { printf "%s", block; found = 1; exit }
        /^```/ { inside = !inside; block = ""; next }
        { block = block $0 "\n" }
        END { exit !found }' "$ROOT/$1" || fail "$1 has no example with $2"
}

# Files that are written within one tick of the kernel's clock have the same date.
let_the_clock_tick() { sleep 0.05; }

# Prints the host compiler that nvcc runs, which need not be the g++ on PATH.
get_nvcc_host_compiler() {
    nvcc --dryrun -c -x c++ /dev/null 2>&1 | tail -n 1 | xargs -n 1 | sed -n 2p | xargs which
}
