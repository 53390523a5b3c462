#!/usr/bin/env bats
# Work per kernel: what an edit redoes, and that splicing gives ptxas's own bytes.

# Bats's run sets $output.
# shellcheck disable=SC2154

load helpers/stages

KERNELS=$ROOT/tests/fixtures/edits/kernels.cu

setup() {
    enter_sandbox
    export GPU_STAGES_CACHE_RESULTS=0 GPU_STAGES_THREADS=1
    ptxas --version | grep -qE 'release (12\.9|13\.[0-3]),' || skip 'this ptxas is never spliced'
}

# rebuild [FLAG...]: builds k.cu, checks its cubin, and leaves the stages' reports in $output.
rebuild() {
    local stage report='' flags=(-arch "sm_${ARCH:-90}")
    [[ $* != *-lineinfo* ]] || flags+=(--generate-line-info)
    to_linked k.cu "$@"
    for stage in 'optimize out.linked.bc out.optimized.bc' 'ptx out.optimized.bc out.ptx' \
        'cubin out.ptx out.cubin'; do
        # shellcheck disable=SC2086 # three words
        back_end $stage --show-commands "$@"
        report+=$output$'\n'
    done
    succeeds "$ROOT/tests/fuzz/same-as-ptxas" out.ptx out.cubin ptxas "${flags[@]}"
    run cat <<<"$report"
}

# assert_redone OPTIMISED_AND_WRITTEN ASSEMBLED KEPT
assert_redone() {
    assert_equal "$(grep '^#' <<<"$output")" "# $1 of $(($2 + $3)) kernels were new
# $1 of $(($2 + $3)) kernels were new
# spliced $2 new and $3 kept kernels"
}

# instantiate N...: each kernel has its own copies of a function and of shared memory.
instantiate() {
    write k.cu 'static __noinline__ __device__ int twice(int x) { return 2 * x; }' \
        'inline __device__ int swap(int x) { __shared__ int s[32];' \
        '  s[threadIdx.x] = x; __syncthreads(); return s[threadIdx.y]; }' \
        'template <int N> __global__ void k(int *p) { *p = twice(swap(p[N])); }'
    printf 'template __global__ void k<%s>(int *);\n' "$@" >>k.cu
}

@test "an edit to one kernel redoes that kernel alone, on each layout of cubin" {
    for ARCH in 80 90 120; do
        cp "$KERNELS" k.cu
        rebuild
        sed -i 's/= blend(data\[n\], 2.0F) \* 1.5F/& \/ data[2 * n]/' k.cu
        rebuild
        assert_redone 1 1 8
    done
}

@test "with line tables, added lines redo no kernel that only moved" {
    for ARCH in 80 90 120; do
        cp "$KERNELS" k.cu
        rebuild -lineinfo
        sed -i 's/flag = n + 1;/&\n    data[n] = 3;\n/' k.cu
        rebuild -lineinfo
        assert_redone 1 1 8
    done
}

@test "a kernel that moved has its new lines in every dump" {
    instantiate {1..50}
    rebuild -lineinfo
    sed -i '4i #line 2000000000' k.cu
    rebuild -lineinfo
    assert_redone 0 0 50
    run awk '/\.loc/ { print $3 }' out.ptx
    assert_equal "$(sort -nu <<<"$output" | xargs)" '1 3 2000000000'
    disassemble out.optimized.bc
    assert_equal "$(grep -oE '[lL]ine: [0-9]+' <<<"$output" | cut -c7- | sort -nu | xargs)" \
        '1 2 3 2000000000'
}

@test "a kernel whose line comes to equal a header's is assembled again" {
    write a.cuh '' '' '' 'inline __device__ void put(volatile int *p) { p[1] = 1; }'
    write k.cu '#include "a.cuh"' '__global__ void a(volatile int *p) { *p = 0; put(p); }' \
        '__global__ void b(int *p) { *p = 2; }'
    rebuild -lineinfo
    sed -i '2s/^/\n\n/' k.cu
    rebuild -lineinfo
    assert_redone 0 1 1
}

@test "with line tables, an earlier use of a header redoes only its kernel" {
    write a.cuh '#line 100' 'inline __device__ int one(int *p) { return p[1]; }'
    write b.cuh '#line 200' 'inline __device__ int two(int *p) { return p[2]; }'
    write k.cu '#include "a.cuh"' '#include "b.cuh"' '__global__ void a(int *p) { *p = one(p); }' \
        '__global__ void b(int *p) { *p = one(p) + two(p); }'
    rebuild -lineinfo
    sed -i '3s/one/two/' k.cu
    rebuild -lineinfo
    assert_redone 1 1 1
}

@test "an error in a kernel names its true line" {
    write k.cu '__global__ void a() {}' '' \
        '__global__ void b(int *p, int n) { *p = ((volatile int *)__builtin_alloca(n))[p[1]]; }'
    ARCH=50 to_linked k.cu -lineinfo
    ARCH=50 back_end optimize out.linked.bc out.optimized.bc -lineinfo
    fails gpu-ptx-gen --stage ptx --arch 50 -lineinfo -o out.ptx out.optimized.bc
    assert_output --partial 'k.cu:3:'
}

@test "of 320 instantiations, only an added one reaches ptxas" {
    instantiate {2..321}
    rebuild
    instantiate {1..321}
    rebuild
    assert_redone 1 1 320
    instantiate {1..99} {101..321}
    rebuild
    assert_redone 0 1 319
}

@test "a large file is assembled in parts, on spare cores" {
    instantiate {1..80}
    GPU_STAGES_THREADS=3 rebuild -lineinfo
    assert_line '# spliced 80 new and 0 kept kernels'
    (($(grep -c 'ptxas -arch' <<<"$output") >= 3))
}

@test "kernels that call the driver's functions or jump through tables are spliced" {
    for ARCH in 90 120; do
        write k.cu '#include <cassert>' '#include <cstdio>' \
            '__global__ void a(volatile int *p) { printf("%d", *p + 1); switch (*p) {' \
            "$(printf 'case %s: p[%s] = p[9]; break; ' {0..7}{,})" '} }' \
            '__global__ void b(int *p) { assert(*p); }' '__global__ void c(int *p) { *p = 0; }'
        rebuild
        sed -i 's/+ 1/+ 2/' k.cu
        rebuild
        assert_redone 1 1 2
        grep -q brx out.ptx
    done
}

@test "a cubin asks for tensor maps as long as any of its kernels does" {
    local fence='asm volatile("prefetch.tensormap [%0];" :: "l"(p));'
    write k.cu "__global__ void a(int *p) { $fence }" '__global__ void b(int *p) { *p = 1; }' \
        '__global__ void c(int *p) { *p = 2; }'
    rebuild
    sed -i 's/= 1;/= 3;/' k.cu
    rebuild
    assert_redone 1 1 2
    sed -i '1s/asm.*;//' k.cu
    rebuild
    # ptxas 12 notes nothing that would have to go.
    [[ $(nvcc --version) != *'release 12.'* ]] || return 0
    assert_line '# ptxas must take the whole file, for instructions that a kernel no longer uses'
}

@test "ptxas takes the whole file when kernels share a function, or a variable changes" {
    cp "$KERNELS" k.cu
    rebuild -DWITH_FUNCTION_POINTER
    sed -i 's/+ (float)n;/* (float)n;/' k.cu
    rebuild -DWITH_FUNCTION_POINTER
    assert_line '# ptxas must take the whole file, for what its kernels share'
    rebuild
    sed -i 's/{1, 2, 3, 4}/{5, 6, 7, 8}/' k.cu
    rebuild
    refute_output --partial 'spliced'
}

@test "an untested ptxas or flag is never spliced" {
    # shellcheck disable=SC2016 # for the script
    write ptxas '#!/bin/bash' 'ptxas "$@" || exit' 'cubin=$(mktemp)' \
        'LC_ALL=C sed "s/release 1.\../release 99.9/" "${!#}" >"$cubin"' \
        'cat "$cubin" >"${!#}" && rm "$cubin"'
    chmod +x ptxas
    cp "$KERNELS" k.cu
    ARCH=120 to_ptx k.cu
    for case in 'version --ptxas ./ptxas' 'flags -Xptxas --split-compile=2'; do
        read -ra words <<<"$case"
        ARCH=120 back_end cubin out.ptx out.cubin "${words[@]:1}"
        sed -i '0,/add\.f32/s//mul.f32/' out.ptx
        ARCH=120 back_end cubin out.ptx out.cubin --show-commands "${words[@]:1}"
        assert_line "# ptxas must take the whole file, for its ${words[0]}"
    done
}

@test "what ptxas says of a kernel is passed on, after edits to others too" {
    cp "$KERNELS" k.cu
    to_cubin k.cu
    sed -i 's/^__global__ void sum/__launch_bounds__(1024, 64) &/' k.cu
    to_cubin k.cu
    assert_output --regexp 'ptxas warning.*_Z3sumPfi'
    sed -i 's/+ (float)n;/* (float)n;/' k.cu
    to_cubin k.cu
    assert_output --regexp 'ptxas warning.*_Z3sumPfi'
}

@test "a store of units is left alone while nothing changes, and made again if damaged" {
    to_linked "$KERNELS"
    use_empty_cache
    back_end optimize out.linked.bc first.bc
    local store=(cache/*/*.units)
    ln "${store[0]}" before
    back_end optimize out.linked.bc first.bc
    [[ before -ef ${store[0]} ]]
    printf 'damage' | dd of=before bs=1 seek=900 conv=notrunc status=none
    back_end optimize out.linked.bc second.bc --show-commands
    assert_output '# 9 of 9 kernels were new'
    cmp first.bc second.bc
}

@test "after random edits, every dump equals a clean build's" {
    succeeds "$ROOT/tests/fuzz/random-edits" 1 10 "$KERNELS" -arch=sm_90 -lineinfo
    succeeds "$ROOT/tests/fuzz/random-edits" 2 4 "$KERNELS" -arch=sm_80 -DWITH_FUNCTION_POINTER
    succeeds "$ROOT/tests/fuzz/random-edits" 3 6 "$KERNELS" -arch=sm_100
}
