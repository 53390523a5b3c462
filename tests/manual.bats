#!/usr/bin/env bats
# The manual's examples build as they stand.

load helpers/common
load helpers/cmake

# run_example PAGE TEXT
run_example() {
    example "$@" >example.sh
    prefix=$PREFIX succeeds bash -e example.sh
}

write_cuda_main() {
    kernel main.cu
    sed -i 's/void main/void fill/; $a int main() {}' main.cu
}

@test "the first CMake example, in the README and in the reference" {
    write_cuda_main
    for page in README.md docs/cmake.md; do
        example $page 'project(app' >CMakeLists.txt
        configure_and_build
        succeeds build/app
    done
}

@test "settings on a target and on its sources" {
    write_cuda_main
    write exact.cu '__global__ void exact(float *x) { x[0] /= x[1]; }'
    kernel wgmma.cu
    {
        echo 'add_gpu_executable(app main.cu exact.cu wgmma.cu ARCHITECTURES 90)'
        example docs/cmake.md exact.cu
    } | project CXX
    configure_and_build
    grep -q 'div\.rn\.f32' build/app.gpu/sm_90/exact.cu.ptx
    assert [ -f build/app.gpu/sm_90a/wgmma.cu.cubin ]
}

@test "the stages by hand" {
    kernel k.cu
    run_example docs/tools.md k.codegen.bc
    succeeds gpu-pack verify k.gpupack
    run_example docs/tools.md k.host.ir
    succeeds readelf --sections k.o
    assert_output --partial .nv_fatbin
}

@test "a pack by hand" {
    kernel a.cu && kernel b.cu
    for phase in ptx cubin; do succeeds gpu-nvcc -arch=sm_90 -$phase a.cu -o a.$phase; done
    succeeds gpu-nvcc -arch=sm_90 -cubin b.cu -o b.cubin
    write main.c '#include "app_kernels.h"' \
        'int main(void) { GpuPack *pack; return app_kernels_open(&pack); }'
    ! is_sanitized || write cc.sh 'cc() { command cc -fsanitize=address,undefined "$@"; }'
    BASH_ENV=cc.sh run_example docs/formats.md 'gpu-pack embed'
    succeeds ./a.out
}

@test "a typed launch, a structure of one's own, and a lookup by name" {
    kernel saxpy.c
    write params.h 'typedef struct { int count; } Params;'
    write scale.cu 'namespace ns {' 'struct Params { int count; };' \
        '__global__ void use(Params) {}' \
        'template <typename T> __global__ void scale(T *values, T factor) { *values *= factor; }' \
        'template __global__ void scale(float *, float);' '}'
    {
        example docs/runtime.md params.h
        echo '#include <stdio.h>'
        echo 'int main(void) { unsigned blocks = 1; float *values = 0, factor = 2;'
        example docs/runtime.md app_launch_
        example docs/runtime.md gpupack_find
        echo '}'
    } >main.c
    example docs/runtime.md add_gpu_executable | project C
    configure_and_build -DCMAKE_C_FLAGS=-Werror
    CUDA_VISIBLE_DEVICES='' succeeds build/app
    assert_equal "$(grep -c '^no usable GPU' <<<"$output")" 2
}

@test "a Ninja rule" {
    kernel a.c
    succeeds gpu-options -o flags
    succeeds gpu-ir-gen --arch 90 -o a.optimized.bc a.c
    example docs/ninja.md gpu-stages.ninja |
        sed "s|^gpu_stages = .*|gpu_stages = $PREFIX|; s|^cuda = .*|cuda = $CUDA|" >build.ninja
    succeeds ninja a.ptx
    grep -q '\.entry a(' a.ptx
}

@test "a gate and a report" {
    write_cuda_main
    {
        echo 'add_gpu_executable(app main.cu ARCHITECTURES 90)'
        example docs/inspect.md add_gpu_dump_test
    } | project CXX
    configure_and_build
    run_example docs/inspect.md app-accept
    assert_output --partial '100% tests passed'
    run_example docs/inspect.md --html
    grep -q fill kernels.html
}

@test "a tuning spec" {
    write blur.cu '__global__ void blur(int n, const float *weights, float *in, float *out) {' \
        '    *out = *weights * in[n]; }'
    example docs/tuning.md '[blur]' >blur.tune
    echo 'recipes = unroll=2' >>blur.tune
    example docs/tuning.md 'gpu-tune build' | head -n 1 >example.sh
    succeeds bash example.sh
    assert [ -x bundle/run ]
}

@test "other compilers' code, with a block size" {
    write matmul.ll 'define ptx_kernel void @matmul() { ret void }'
    write reduce.mlir 'llvm.func @reduce() attributes {nvvm.kernel} { llvm.return }'
    write attention.ptx '.version 8.0' '.target sm_90a' '.address_size 64' \
        '.visible .entry attention() { ret; }'
    write main.c 'int main(void) { return 0; }'
    example docs/foreign-ir.md matmul.ll | project C
    configure_and_build
    grep -q 'reqntid 16, 16' build/app.gpu/sm_90a/matmul.ll.ptx
}

@test "overriding a stage" {
    kernel k.cu 7001
    project NONE <<<'add_gpu_pack(app KERNELS k.cu ARCHITECTURES 90)'
    configure_and_build
    EDITOR='sed -i s/7001/7002/' run_example docs/foreign-ir.md GPU_STAGES_OVERRIDES
    assert_output --partial 'OVERRIDE IN FORCE'
    assert_stores 7002 build/app.gpu/sm_90/k.cu.ptx
}

@test "keeping the checkout's path out of a program" {
    write main.cu '#include <cstdio>' 'int main() { puts(__FILE__); }'
    {
        echo 'add_gpu_executable(app main.cu ARCHITECTURES 90)'
        example docs/caching.md -ffile-prefix-map
    } | project CXX
    configure_and_build
    succeeds build/app
    assert_output main.cu
}

@test "every link between pages leads to a file, and to a heading there" {
    local page link count=0
    for page in "$ROOT"/*.md "$ROOT"/docs/*.md; do
        while IFS='#' read -r link heading; do
            link=${page%/*}/${link:-${page##*/}}
            [[ -e $link ]] || fail "$page links to $link"
            [[ -z $heading ]] || sed -n 's/^#\+ //p' "$link" | tr -cd '[:alnum:] _\n-' |
                tr 'A-Z ' 'a-z-' | grep -qx -- "$heading" || fail "$page links to $link#$heading"
            ((++count))
        done < <(grep -oP '\]\(\K(?!https?:)[^) ]+(?=\))' "$page")
    done
    ((count > 20))
}

@test "each folder of lib includes only those that the manual lists before it" {
    local folder allowed=()
    while read -r folder; do
        allowed+=(-e "$folder")
        run grep -rhoP '^#include "\K\w+(?=/)' --exclude-dir=include "$ROOT/lib/$folder"
        assert_equal "$folder: $(grep -vxF "${allowed[@]}" <<<"$output" | sort -u)" "$folder: "
    done < <(grep -oP '^\| .\K\w+(?=. \|)' "$ROOT/docs/architecture.md")
    local folders=("$ROOT"/lib/*/)
    assert_equal $((${#allowed[@]} / 2)) ${#folders[@]}
}
