#!/usr/bin/env bats
# Precompiled headers make a source faster to parse, and never change what it means.

load helpers/stages

export GPU_STAGES_CACHE_RESULTS=0

# A header that is worth precompiling: FILE LINE...
large_header() {
    write "$@"
    printf '// %040000d\n' 0 >>"$1"
}

# Counts the headers that compiling precompiles, in $made.
count_precompiled() {
    to_bitcode "$@" --show-commands
    made=$(grep -c -e -emit-pch <<<"$output" || true)
}

assert_stores() {
    disassemble out.codegen.bc
    assert_output --partial "store i32 $1,"
}

STORE='__global__ void k(int *p) { *p = VALUE; }'

@test "sources that agree on their first includes share them, whatever their comments" {
    write a.cu '#include <stdio.h>' '#include <list>' 'std::list<int> a;'
    write b.cu '/* A licence. */' '#include <list> // why' 'std::list<int> b;'
    to_bitcode a.cu
    count_precompiled b.cu
    assert_equal "$made" 0
    assert_output --partial '-include-pch'
}

@test "macros and folders that the prelude never looks at share one prelude" {
    write k.cu '#define VALUE MY_OWN_CHOICE' "$STORE"
    to_bitcode k.cu -DMY_OWN_CHOICE=1
    count_precompiled k.cu -DMY_OWN_CHOICE=7001 "-I$PWD"
    assert_equal "$made" 0
    assert_stores 7001
}

@test "a macro that the prelude looks at takes effect" {
    write k.cu '__global__ void k(int *p) { assert(*p); }'
    to_bitcode k.cu -DNDEBUG
    disassemble out.codegen.bc
    refute_output --partial '__assert'
    write host.cu 'int main() { return cudaStreamSynchronize(0); }'
    succeeds gpu-ir-gen --stage host --arch 90 --default-stream per-thread -o host.ir host.cu
    disassemble host.ir
    assert_output --partial 'cudaStreamSynchronize_ptsz'
}

@test "a macro of the user's reaches a precompiled header" {
    large_header h.cuh 'constexpr int VALUE = CHOICE;'
    write k.cu '#include "h.cuh"' "$STORE"
    to_bitcode k.cu -DCHOICE=7001
    to_bitcode k.cu -DCHOICE=7002
    assert_stores 7002
}

@test "a header's edit is seen, even at the same size and time" {
    large_header h.cuh '#define VALUE 7001'
    write k.cu '#include "h.cuh"' "$STORE"
    count_precompiled k.cu
    ((made > 0))
    cp -p h.cuh old.cuh
    large_header h.cuh '#define VALUE 7002'
    touch -r old.cuh h.cuh
    to_bitcode k.cu
    assert_stores 7002
    grep -q h.cuh out.d
}

@test "a new header that shadows a precompiled one is seen" {
    large_header second/outer.h '#include <inner.h>'
    write second/inner.h '#define VALUE 7001'
    mkdir first
    write k.cu '#include <outer.h>' "$STORE"
    to_bitcode k.cu -Ifirst -Isecond
    to_bitcode k.cu -Ifirst -Isecond
    write first/inner.h '#define VALUE 7002'
    to_bitcode k.cu -Ifirst -Isecond
    assert_stores 7002
}

@test "editing a project's header keeps the library headers at its top" {
    write h.cuh '#pragma once' '#include <list>' '#define VALUE 7001'
    write k.cu '#include "h.cuh"' "$STORE"
    to_bitcode k.cu
    sed -i s/7001/7002/ h.cuh
    count_precompiled k.cu
    assert_equal "$made" 0
    assert_stores 7002
}

@test "editing a header that needs a repair keeps the headers before it" {
    large_header first.cuh '#pragma once' '#include <list>' 'struct First {};'
    large_header h.cuh '#pragma once' '#define UNROLL #pragma unroll' '#define VALUE 7001' \
        'inline __device__ void clear(int *p) {' UNROLL 'for (int i = 0; i < 4; i++) p[i] = 0; }'
    write k.cu '#include "first.cuh"' '#include "h.cuh"' "$STORE"
    to_bitcode k.cu
    sed -i s/7001/7002/ h.cuh
    count_precompiled k.cu
    assert_equal "$made" 2 # the one that shows the fault, and the repaired one
    assert_stores 7002
}

@test "an unguarded header is read once, and lines keep their numbers" {
    large_header h.cuh 'struct Once {};'
    write k.cu '#include "h.cuh"' '#define VALUE (7000 + __LINE__)' '' "$STORE"
    to_bitcode k.cu
    assert_stores 7004
}

@test "a header sees the file names that it would see unprecompiled" {
    large_header sub/h.cuh '__device__ char header[] = __FILE__;'
    write sub/k.cu '#include "h.cuh"'
    to_bitcode sub/k.cu
    disassemble out.codegen.bc
    assert_output --partial 'c"sub/h.cuh\00"'
    large_header sub/h.cuh '__device__ char base[] = __BASE_FILE__;'
    to_bitcode sub/k.cu
    disassemble out.codegen.bc
    assert_output --partial 'c"sub/k.cu\00"'
}

@test "a static device variable that a header's host code sets is not folded away" {
    large_header h.cuh 'static __constant__ int value;' \
        'inline void set(int v) { cudaMemcpyToSymbol(value, &v, sizeof v); }'
    write k.cu '#include "h.cuh"' '__global__ void k(int *p) { *p = value; }'
    to_ptx k.cu
    grep -q 'ld\.const.*value' out.ptx
}

@test "the toolkit's own use of a symbol's address does not keep a header from being precompiled" {
    [[ -n $(find -L "$CUDA"/{include,targets} -name get_device_address.h) ]] || skip "needs CUDA 12.8"
    large_header h.cuh '#include <cuda/std/cstdint>' 'struct Once {};' \
        '#include <cuda/functional>' '#if __has_include(<cuda/memory>)' '#include <cuda/memory>' \
        '#endif'
    write k.cu '#include "h.cuh"'
    succeeds gpu-ir-gen --stage host --arch 90 --show-commands -o host.ir k.cu
    assert_output --partial -- -preamble-bytes
    echo 'static __device__ int v; inline int *at() { return cuda::get_device_address(v); }' >>h.cuh
    succeeds gpu-ir-gen --stage host --arch 90 --show-commands -o host.ir k.cu
    refute_output --partial -- -preamble-bytes
}

@test "a header's warnings come every time, and name no file of the cache" {
    large_header h.cuh '#warning mind this'
    write k.cu '#include "h.cuh"'
    for _ in 1 2; do
        to_bitcode k.cu
        assert_output --partial 'warning: mind this'
        refute_output --partial "$GPU_STAGES_CACHE_DIR"
    done
}

@test "a header's error is reported against the source" {
    large_header h.cuh 'int broken(;'
    write k.cu '' '#include "h.cuh"'
    fails gpu-ir-gen --arch 90 -o k.bc k.cu
    assert_line 'In file included from k.cu:2:'
}

@test "a host call from device code in a precompiled header is still an error" {
    large_header h.cuh 'int on_host();' 'inline __host__ __device__ int both() { return on_host(); }'
    write k.cu '#include "h.cuh"' '__global__ void k(int *p) { *p = both(); }'
    fails sh -c 'gpu-ir-gen --arch 90 -o k.bc k.cu && gpu-ir-link --arch 90 -o k.linked.bc k.bc'
    assert_output --partial 'on_host'
}

@test "an #error or a pragma for nvcc among the includes does not end the precompiled part" {
    large_header h.cuh '#define VALUE 7001'
    write k.cu '#pragma nv_diag_suppress 177' '#ifdef OLD' '#error too old' '#endif' \
        '#include "h.cuh"' "$STORE"
    to_bitcode k.cu --show-commands
    assert_output --partial -- -preamble-bytes
    fails gpu-ir-gen --arch 90 -DOLD -o k.bc k.cu
    assert_output --partial 'k.cu:3:2: error: too old'
}

@test "a header that cannot stand alone is read with its source" {
    large_header open.h 'namespace outer {'
    write k.cu '#include "open.h"' '#define VALUE 7001' "$STORE" '}'
    to_bitcode k.cu
    assert_stores 7001
}

@test "a cold, a warm and a cut cache give the same bytes, and an old cache is trimmed" {
    use_empty_cache
    write k.cu '#define VALUE 1' "$STORE"
    to_bitcode k.cu
    cp out.codegen.bc cold.bc
    to_bitcode k.cu
    cmp cold.bc out.codegen.bc
    truncate -s 1000 cache/*/*.pch
    to_bitcode k.cu
    cmp cold.bc out.codegen.bc
    local old=(cache/*/*.pch)
    touch -d yesterday cache/*/*
    GPU_STAGES_CACHE_MIB=1 ARCH=80 to_bitcode k.cu
    [[ ! -e ${old[0]} ]]
}

@test "library headers are shared whatever their order, and through a project's header" {
    write a.cu '#include <deque>' '#include <cstdint>' '#include <set>'
    write h.cuh '#ifndef H' '#define H' '#ifdef _WIN32' '#include <windows.h>' '#endif' \
        '#include <set>' '#include <deque>' '#endif'
    write b.cu '#define TILE 4' '#include "h.cuh"'
    to_bitcode a.cu
    count_precompiled b.cu
    assert_equal "$made" 0
}

@test "a large header is shared by sources that reach it through their own" {
    large_header common.cuh '#pragma once' 'struct Common {};'
    for name in a b; do
        write "$name.cuh" '#pragma once' '#include "common.cuh"' "Common $name();"
        write "$name.cu" "#include \"$name.cuh\""
    done
    count_precompiled a.cu
    ((made > 0))
    count_precompiled b.cu
    assert_equal "$made" 0
}

@test "a macro that the source defines first reaches the header" {
    large_header h.cuh '#pragma once' '#ifdef CHOICE' '#define VALUE 7002' '#else' \
        '#define VALUE 7001' '#endif'
    write k.cu '#define CHOICE' '#include "h.cuh"' "$STORE"
    to_bitcode k.cu
    assert_stores 7002
}

@test "headers that include each other are read in their own order" {
    write a.cuh '#pragma once' '#include "b.cuh"' '#undef VALUE' '#define VALUE 7001'
    large_header b.cuh '#pragma once' '#include "a.cuh"' '#undef VALUE' '#define VALUE 7002'
    write k.cu '#include "a.cuh"' "$STORE"
    to_bitcode k.cu
    assert_stores 7001
}

@test "a header that only starts like a guard is read once" {
    large_header h.cuh '#ifndef VALUE' '#define VALUE 7001' '#endif' '#ifdef SEEN' '#undef VALUE' \
        '#define VALUE 7002' '#endif' '#define SEEN'
    write k.cu '#include "h.cuh"' "$STORE"
    to_bitcode k.cu
    assert_stores 7001
}

@test "a pre-included file comes before the source's headers, once" {
    write first.h 'constexpr int CHOICE = 7001;'
    large_header h.cuh '#pragma once' 'constexpr int VALUE = CHOICE;'
    write k.cu '#include "h.cuh"' "$STORE"
    count_precompiled k.cu -include first.h
    assert_equal "$(grep -c -e '-fno-temp-file -o /dev/fd' <<<"$output")" 1
    assert_stores 7001
    grep -q first.h out.d
}

@test "a user's folder can stand in for a header of the prelude" {
    write mine/limits.h '#include_next <limits.h>' '#define VALUE 7001'
    write k.cu "$STORE"
    to_bitcode k.cu -Imine
    assert_stores 7001
}

@test "a header's variable in a named section stays writable" {
    large_header h.cuh '#pragma once' '__attribute__((section("counts"))) int count = 1;'
    write k.cu '#include "h.cuh"'
    succeeds gpu-ir-gen --stage host --arch 90 -o k.ir k.cu
    disassemble k.ir
    assert_output --regexp '@count = [a-z_ ]*global i32 1'
}

@test "a header that needs a repair is precompiled too" {
    large_header h.cuh '#pragma once' \
        '__device__ int lane() { int n; asm("mov.u32 %0, %laneid;" : "=r"(n)); return n; }'
    write k.cu '#include "h.cuh"' '__global__ void k(int *p) { *p = lane(); }'
    to_bitcode k.cu
    to_ptx k.cu
    grep -q '%laneid' out.ptx
    to_bitcode k.cu --show-commands
    assert_equal "$(grep -c 'clang ' <<<"$output")" 1
    assert_output --partial -ivfsoverlay
    grep -q h.cuh out.d
    run ! grep -q "$GPU_STAGES_CACHE_DIR" out.d
}

@test "naming the C library's folder does not upset the C++ library's" {
    write k.cu '#include <cstdlib>' '#define VALUE 7001' "$STORE"
    to_bitcode k.cu -isystem /usr/include
    assert_stores 7001
}

@test "targets with build folders of their own share a header, or its refusal" {
    write a/cmake_install.cmake
    write b/cmake_install.cmake
    write k.cu '#include "h.cuh"'
    for line in 'struct Fine {};' 'const char *const built = __DATE__;'; do
        large_header h.cuh '#pragma once' "$line"
        to_bitcode k.cu -Ia
        count_precompiled k.cu -Ib
        assert_equal "$made" 0
    done
}
