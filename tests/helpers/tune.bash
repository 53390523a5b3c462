# For tests of gpu-tune. tests/tune/mock_gpu.c says what its GPU makes of a launch.

load helpers/stages

setup_file() {
    enter_sandbox
    export MOCK=$BATS_FILE_TMPDIR/mock
    mkdir -p "$MOCK"
    succeeds nvcc -c -O2 -Xcompiler -fPIC -o "$MOCK/gpu.o" "$ROOT/tests/tune/mock_gpu.c"
    succeeds cc -shared -o "$MOCK/libcuda.so.1" "$MOCK/gpu.o" -lm
}

# C is much quicker to parse than CUDA.
write_kernel() {
    write k.c '#include <gpu_kernel.h>' "$@" \
        'GPU_KERNEL void k(int n, float *in, float *out) {' \
        '    for (int i = 0; i < n; i++)' '        out[i] += 2 * in[i];' '}'
}

setup() {
    enter_sandbox
    write_kernel '// What the mock GPU takes each kernel to be.'
}

# spec LINE...: writes k.tune. A line replaces the usual one of its key.
spec() {
    write k.tune '[k]' "$@"
    for usual in 'source = k.c' 'arguments = i32 100, f32[100], f32[100]' 'grid = 1, 1, 100' \
        'block = 32'; do
        grep -q "^${usual%% *} " k.tune || echo "$usual" >>k.tune
    done
}

# bundle STATUS [OPTION...]
bundle() {
    exits "$1" gpu-tune build --arch "${ARCH:-90}" -j 2 -o bundle k.tune "${@:2}"
}

# measure STATUS [OPTION...]
measure() {
    LD_LIBRARY_PATH=$MOCK MOCK_LOG=log exits "$1" bundle/run "${@:2}"
}

# The default's comes first.
cubins() {
    grep -o 'files/[0-9a-f]*\.cubin' bundle/plan.json | sed 's|^|bundle/|'
}

# tune_to RECIPE [LINE...]: writes k.tuning with that winner, whose cubin is then $WINNER.
tune_to() {
    spec "recipes = $1" "${@:2}"
    bundle 0
    assert_line --partial "k: 2 to measure"
    WINNER=$(cubins | tail -n 1)
    MOCK_FAVOURS=$WINNER MOCK_GPU=${ARCH:-90} measure 0
    assert_line --partial "k: chose $1: "
}
