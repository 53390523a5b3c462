#!/usr/bin/env bats
# gpu-tune build: specs, and the bundles that they give.

load helpers/tune
load fixtures/pack/images

# refuses MESSAGE LINE...
refuses() {
    spec "${@:2}"
    bundle 1
    assert_output --partial "$1"
    assert [ ! -e bundle/plan.json ]
}

@test "with no space given the recipes are tried, and equal code is measured once" {
    spec
    bundle 0
    assert_line "k: skipped frontend=nvcc: only a .cu file without -rdc can take a kernel from nvcc"
    assert_line --regexp '^k: ([89]|1[0-9]) to measure, and ([5-9]|1[0-9]) more with the same code$'
    assert_equal "$(cubins | sort)" "$(printf '%s\n' bundle/files/*)"
    succeeds ldd bundle/run
    refute_output --regexp 'LLVM|glib|cuda'
    assert [ "$(stat -c %s bundle/run)" -lt "$(($(stat -Lc %s "$PREFIX/bin/gpu-tune") / 5))" ]
}

@test "heavy steps run under the launcher, each distinct one once, and give the same bundle" {
    cat >launch <<'EOF'
#!/bin/sh
echo "$*" >>"$1"
shift
exec "$@"
EOF
    chmod +x launch
    spec 'try THREADS = 32 64 128' 'block = THREADS' 'try unroll = 2'
    GPU_STAGES_LAUNCHER="./launch 'my lóg'" bundle 0
    assert_line "k: 6 to measure, and 0 more with the same code"
    # One more of each is for the bundle's own kernels.
    assert_equal "$(grep -c gpu-ir-gen 'my lóg') $(grep -c -- '--stage cubin' 'my lóg')" "4 3"
    mv bundle launched
    bundle 0 -j1
    succeeds diff -r bundle launched
}

@test "a candidate that asks too much, or that its source rules out, is skipped with the reason" {
    write k.c '#include <gpu_kernel.h>' '_Static_assert(SIZE != 3, "three will not do");' \
        '#if SIZE == 5' '#error five will not do' '#endif' \
        'GPU_KERNEL void k(int n, float *in, float *out) {' '    GPU_SHARED float tile[SIZE];' \
        '    tile[n] = *in;' '    gpu_sync_block();' '    *out = tile[gpu_thread_x()];' '}'
    spec 'try SIZE = 2 3 5 7 100000' 'require = SIZE != 7'
    bundle 0
    assert_line --regexp '^k: skipped SIZE=3: static assertion failed.*three will not do'
    assert_line 'k: skipped SIZE=5: five will not do'
    assert_line --regexp '^k: skipped SIZE=100000: .*uses too much shared data'
    assert_line "k: 1 to measure, and 0 more with the same code"
    refuses "k.tune: [k]: the default build fails: static assertion failed" 'try SIZE = 3 2'
}

@test "a recipe may not rule out a block size that the default allows" {
    cp "$ROOT/tests/bench/kernels/cases/spmv_csr.cu" k.cu
    spec 'source = k.cu' 'kernel = spmv_csr' 'recipes = unroll=32 registers=128' \
        'arguments = i32[1], i32[1], f64[1], f64[1], f64[1]'
    bundle 0
    assert_line --regexp '^k: skipped .*: its registers allow blocks of [0-9]+ threads, not 1024;'
    sed -i 's/__global__ void/& __launch_bounds__(256)/' k.cu
    bundle 0
    assert_line "k: 2 to measure, and 0 more with the same code"
}

@test "an option for ptxas is skipped if a kernel that the candidates leave out is in its way" {
    require_ptxas_for sm_100a
    write_kernel "GPU_KERNEL void other_"{1..5}"(int *out) { *out = __LINE__; }"
    spec 'recipes = load-cache=cg'
    ARCH=100a bundle 0
    assert_output "k: 2 to measure, and 0 more with the same code"
    echo 'GPU_KERNEL void odd(int at) {
        __asm__ volatile("tcgen05.alloc.cta_group::1.sync.aligned.shared::cta.b32 [%0], 32;" :: "r"(at)); }' >>k.c
    ARCH=100a bundle 0
    assert_line "k: skipped load-cache=cg: options for ptxas would reach other code too"
}

@test "any other failure stops the build, and names the candidate" {
    write_kernel 'int value = VALUE;'
    refuses "k.tune: [k] with VALUE=unknown: " 'try VALUE = 1 unknown'
    assert_output --partial "undeclared identifier 'unknown'"
}

@test "macros may not change a kernel that nothing checks, nor be tuned twice" {
    write_kernel 'GPU_KERNEL void other(int *out) { *out = SIZE; }'
    refuses "with SIZE=2: the macros also change other, which nothing would check" 'try SIZE = 1 2'
    write_kernel 'GPU_KERNEL void other(int *out) { *out = 1; }'
    spec 'try THREADS = 32 64'
    printf '%s\n' '[other]' 'source = k.c' 'arguments = i32[1]' 'try THREADS = 32 64' 'grid = 1' \
        'block = THREADS' >>k.tune
    bundle 1
    assert_output --partial "[other] and [k] both tune the macro THREADS in k.c"
}

@test "arguments are held against the kernel's parameters" {
    refuses "k takes 3 arguments, but \`arguments\` has 2" 'arguments = i32 1, f32[1]' 'recipes ='
    refuses "argument 1 of k has 4 bytes, but \`arguments\` gives it 16" 'recipes =' \
        'arguments = {u8 1, {f32[1]}}, f32[1], f32[1]'
    refuses "k.c has no kernel j; set \`kernel\` to one of these: k" 'kernel = j'
    refuses "k.c has no __device__ or __constant__ variable w" 'variable w = f32 1' 'recipes ='
}

@test "a mistake in a spec is named, with its cure" {
    refuses "k.tune: [k]: 'gird' is no key; there are " 'gird = 1'
    refuses "k.tune:3: shared is given twice" 'shared = 1' 'shared = 2'
    refuses "'N + 1' uses N, which has no value here" 'grid = N + 1'
    refuses "grid comes to 0 with T=8; correct it, or rule that out" 'try T = 2 8' 'grid = 4 / T'
    refuses "'1 / 0' divides by zero" 'grid = 1 / 0'
    refuses "does not fit 64 bits" 'grid = 4G * 4G'
    refuses "nests more than 64 deep" "grid = $(printf '(%.0s' {1..100000})"
    refuses "argument 1, 'int 3', must start with one of the types i8 " 'arguments = int 3'
    refuses "argument 1: 300 does not fit u8" 'arguments = u8 300'
    refuses "argument 1: 'zeros' fills no array" 'arguments = f32[4] zeros'
    refuses "argument 1 needs 16 bytes, but k.c has " 'arguments = f32[4] file k.c'
    refuses "unroll takes 0..64, not '99'" 'try unroll = 99'
    refuses "'fast' is no part of a recipe" 'recipes = fast'
    refuses "\`require\` rules out the default" 'try T = 1 2' 'require = T > 1'
    refuses "has more than 100000 combinations" "try "{A,B,C}" = $(echo {1..50})"
    refuses "cache is warm or cold, not 'hot'" 'cache = hot'
    refuses "it must hold [sections]" 'nonsense'
}

@test "sizes follow the shell's arithmetic, on random expressions" {
    local checks=('blocks(9, 4) == 3' 'blocks(8, 4) == 2' 'min(2, max(1K, 3)) == 2' '(1 || 1 / 0)')
    mapfile -t -O 4 checks < <("$ROOT/tests/tune/equations" 9 200)
    spec 'recipes =' "shared = $(printf '(%s) + ' "${checks[@]}") 0"
    bundle 0
    assert grep -q '"shared":204' bundle/plan.json
}

@test "paths count from the spec, which may be saved as Windows saves it" {
    write 'my spécs/inc/factor.h' '#define FACTOR 2'
    write_kernel '#include <factor.h>'
    spec 'flags = -I inc' 'recipes =' 'arguments = i32 1, f32[1] file my data, f32[1]'
    mv k.c 'my spécs'
    printf 1234 >'my spécs/my data'
    { printf '\xEF\xBB\xBF' && sed 's/$/\r/' k.tune; } >'my spécs/k.tune'
    succeeds gpu-tune build --arch 90 -o 'my bündle' 'my spécs/k.tune'
    assert_equal "$(cat 'my bündle'/files/*.bin)" 1234
}

@test "a folder of the user's is not taken for a bundle" {
    spec
    write bundle/files/mine 'precious'
    bundle 1
    assert_output --partial "bundle is neither empty nor a bundle"
    assert [ -f bundle/files/mine ]
}

@test "the benchmark's launch comments make a spec" {
    succeeds "$ROOT/tests/bench/kernels/tune" bundle transpose
    assert_line --regexp "^transpose: [0-9]+ to measure"
    assert grep -q '"grid":\[128,128,1\],"block":\[32,8,1\]' bundle/plan.json
}
