#!/usr/bin/env bats
# The fallback to nvcc where each stage is a build step of its own: CMake and the Ninja rules.

load helpers/common
load helpers/cmake
load helpers/fallback

DUMP=build/app.gpu/sm_90/main.cu
OBJECT=build/app.gpu/objects/main.cu.o

setup_file() {
    enter_sandbox
    write_source
    write value.h '#define VALUE 8001'
    # For one architecture, it rejects a file that has the kernel `other` but not the kernel `extra`.
    write_script ptxas "[ \"\$2\" = sm_80 ] && grep -qs _Z5other -- \"\$@\" &&" \
        "    ! grep -qs _Z5extra -- \"\$@\" && exit 1" "exec '$CUDA/bin/ptxas' \"\$@\""
    project CXX <<<'add_gpu_executable(app main.cu ARCHITECTURES 80-real 90)'
    configure_and_build -DGPU_STAGES_PTXAS="$PWD/ptxas"
    cp $OBJECT staged.o
}

# write_source [LINE...]
write_source() {
    write main.cu '#include "value.h"' '#include <cstdio>' 'static __global__ void k(int *p) { *p = VALUE; }' \
        'int main(int count, char **) { if (count > 1) k<<<1, 1>>>(0); printf("%d\n", VALUE); }' "$@"
}

setup() {
    enter_shared_project
    let_the_clock_tick
}

# Every dump is the code in the object, and the program works.
assert_consistent() {
    assert_up_to_date
    for dump in build/app.gpu/sm_{80,90}/main.cu; do
        "assert_made_by_$1" "$dump.ptx"
        assert_embeds $OBJECT "$dump.cubin"
    done
    succeeds build/app
}

assert_staged_again() {
    let_the_clock_tick
    write_source
    write value.h '#define VALUE 8001'
    build
    refute_output --partial 'using nvcc'
    assert_consistent llvm
    cmp staged.o $OBJECT
}

@test "a source that clang rejects falls back with one line, follows its headers, and returns" {
    write_source "$ONLY_FOR_NVCC"
    build
    assert_fallback_line main.cu 'main.cu:5:'
    assert_consistent nvcc
    write value.h '#define VALUE 8002'
    build
    assert_stores 8002 $DUMP.ptx
    succeeds build/app
    assert_output 8002
    assert_staged_again
}

@test "if only the host side is rejected, the device code becomes nvcc's too" {
    write_source '#ifndef __CUDA_ARCH__' "$ONLY_FOR_NVCC" '#endif'
    build
    assert_fallback_line main.cu 'main.cu:6:'
    assert_consistent nvcc
    assert_staged_again
}

@test "a failure in a late stage of one architecture falls back for all, and follows nvcc's headers" {
    write nvcc_only.h '#define EXTRA 8101'
    write_source '__global__ void other(int *p) { *p = 8100; }' '#ifndef __GPU_STAGES__' \
        '#include "nvcc_only.h"' '__global__ void extra(int *p) { *p = EXTRA; }' '#endif'
    build
    assert_fallback_line main.cu 'ptxas exited with status 1 for sm_80'
    assert_consistent nvcc
    write nvcc_only.h '#define EXTRA 8102'
    build
    assert_stores 8102 $DUMP.ptx
    assert_staged_again
}

@test "a typo fails the build with one report, at every attempt" {
    write_source 'int get() { return misspelt; }'
    for _ in 1 2; do
        run ! cmake --build build -j 3
        assert_equal "$(grep -c "error: use of undeclared identifier 'misspelt'" <<<"$output")" 1
        refute_output --regexp 'using nvcc|GPU_FRONTEND'
    done
    assert_staged_again
}

@test "GPU_STAGES_STRICT forbids the fallback" {
    write_source "$ONLY_FOR_NVCC"
    GPU_STAGES_STRICT=1 run ! cmake --build build -j 1
    assert_output --partial 'main.cu:5:'
    assert_staged_again
}

@test "an unsupported flag falls back, and so does a source of KERNELS, with its launcher" {
    cd "$BATS_TEST_TMPDIR/work"
    write kernels.cu "$ONLY_FOR_NVCC" 'extern "C" __global__ void fill(int *p) { *p = 7301 + __CUDA_ARCH__; }'
    kernel flagged.cu 8202
    project <<'END'
add_gpu_pack(flagged KERNELS flagged.cu ARCHITECTURES 90)
set_target_properties(flagged PROPERTIES GPU_OPTIONS "-Xcicc=-O1")
enable_language(C)
add_gpu_library(kernels STATIC KERNELS kernels.cu ARCHITECTURES 90)
END
    configure
    build --target flagged
    assert_fallback_line flagged.cu 'do not support --cicc-options'
    assert_stores 8202 build/flagged.gpu/sm_90/flagged.cu.ptx
    build
    assert_fallback_line kernels.cu 'kernels.cu:1:'
    assert_stores 8201 build/kernels.gpu/sm_90/kernels.cu.ptx
    grep -q 'fill' build/kernels.gpu/include/kernels_kernels.h
    assert_up_to_date
}

@test "the Ninja rules fall back too, unless the source has a bitcode library" {
    cd "$BATS_TEST_TMPDIR/work"
    sed -e "s|^gpu_stages = .*|gpu_stages = $PREFIX|" -e "s|^cuda = .*|cuda = $CUDA|" \
        -e "s|^clang = .*|clang = $(command -v clang-22)|" "$ROOT/templates/ninja/build.ninja" >build.ninja
    write squares.cu '__global__ void k(int *p) { *p = 1; }' 'int main() {}' \
        '#ifndef __CUDA_ARCH__' "$ONLY_FOR_NVCC" '#endif'
    succeeds ninja
    assert_fallback_line squares.cu 'squares.cu:4:'
    assert_made_by_nvcc build/squares.gpu/sm_90/squares.cu.ptx
    succeeds build/squares
    succeeds ninja
    assert_output --regexp '^\[1/[0-9]+] Checking the toolchain and the sources$'
    write library.ll 'define i32 @helper() { ret i32 1 }'
    sed -i 's/ | gpu_link$/ library.ll&/' build.ninja
    write squares.cu "$(<squares.cu)" '// An edit.'
    run ! ninja
    assert_output --partial 'nvcc cannot replace device code that has a bitcode library'
}
