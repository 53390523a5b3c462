# Helpers for the tests of gpu-inspect.

# Bats's run sets $output.
# shellcheck disable=SC2154

export FIXTURES=$ROOT/tests/fixtures/inspect
unset GITHUB_ACTIONS GITHUB_WORKSPACE

# compile NAME SOURCE [FLAG...]: leaves the source's dumps in NAME.gpu.
compile() {
    GPU_STAGES_STRICT=1 succeeds gpu-nvcc nvcc -arch=sm_90 -cubin -o "$1" "${@:2}"
}

# assemble ARCH PTX FOLDER [FLAG...]: a dump as a .ptx source gives it.
assemble() {
    local stem
    stem=$3/sm_$1/$(basename "$2")
    mkdir -p "${stem%/*}"
    cp "$2" "$stem.ptx"
    ptxas -arch "sm_$1" -o "$stem.cubin" "${@:4}" "$2"
}

# query FILTER ARGUMENT...: sets $output to what jq makes of the JSON report.
query() {
    succeeds gpu-inspect report --json "${@:2}"
    output=$(jq -rc "$1" <<<"$output")
}

# The tools and the toolkit's compiler, but no disassembler.
without_nvdisasm() {
    mkdir -p bare
    ln -sf "$(command -v diff)" bare/
    exits "$1" env PATH="$PWD/bare" CUDA_PATH="$PWD/bare" "$PREFIX/bin/gpu-inspect" "${@:2}"
}

# many_kernels FOLDER FILES: that many copies of a file of 100 kernels.
many_kernels() {
    local i
    {
        printf '.version 7.8\n.target sm_90\n.address_size 64\n'
        for ((i = 0; i < 100; i++)); do
            printf '.visible .entry _Z4fillILi%dEEvPi(.param .u64 p) { .reg .b64 %%a;\n' "$i"
            printf 'ld.param.u64 %%a, [p]; st.global.u32 [%%a], %d; ret; }\n' "$i"
        done
    } >fill.ptx
    mkdir -p "$1/sm_90"
    ptxas -arch sm_90 -o fill.cubin fill.ptx
    seq -f "$1/sm_90/part%g.cu.cubin" "$2" | xargs sh -c 'tee "$@" <fill.cubin >/dev/null' sh
}
