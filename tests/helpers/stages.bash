# For tests that run the stage tools by hand. ARCH picks the architecture (default: 90).

load helpers/common

# to_bitcode SOURCE [FLAG...] writes out.codegen.bc; the next ones go a stage further each.
to_bitcode() {
    succeeds gpu-ir-gen --arch "${ARCH:-90}" --depfile out.d -o out.codegen.bc "$@"
}

to_linked() {
    to_bitcode "$@"
    succeeds gpu-ir-link --arch "${ARCH:-90}" -o out.linked.bc out.codegen.bc "${@:2}"
}

to_ptx() {
    to_linked "$@"
    back_end optimize out.linked.bc out.optimized.bc "${@:2}"
    back_end ptx out.optimized.bc out.ptx "${@:2}"
}

to_cubin() {
    to_ptx "$@"
    back_end cubin out.ptx out.cubin "${@:2}"
}

# back_end STAGE INPUT OUTPUT [FLAG...]
back_end() {
    succeeds gpu-ptx-gen --stage "$1" --arch "${ARCH:-90}" -o "$3" "$2" "${@:4}"
}

# Puts a bitcode file's text in $output.
disassemble() {
    succeeds llvm-dis-22 "$1" -o -
}

use_empty_cache() {
    export GPU_STAGES_CACHE_DIR=$PWD/cache
}
