#!/usr/bin/env bats
# The cache under CMake, and beside other compiler caches.

load helpers/common
load helpers/cmake

setup() {
    enter_sandbox
    export GPU_STAGES_CACHE_DIR=$BATS_FILE_TMPDIR/cache
}

# checkout FOLDER CMAKE_OPTION...: builds a copy of the project there, and counts that build alone.
checkout() {
    mkdir "$1" && cp CMakeLists.txt ./*.c* "$1"
    cd "$1" || return
    configure "${@:2}"
    mkdir -p "$GPU_STAGES_CACHE_DIR/gpu-stages-1" && gpu-cache zero
    build
    cd ..
    succeeds gpu-cache stats
}

@test "one of a build's architectures, built alone in another checkout, is all hits" {
    kernel plain.cu 901
    kernel packed.c 902
    project CXX <<<'add_gpu_library(lib STATIC plain.cu KERNELS packed.c)'
    checkout a '-DCMAKE_CUDA_ARCHITECTURES=80;90'
    checkout b -DCMAKE_CUDA_ARCHITECTURES=90
    local step
    for step in device link optimize ptx cubin; do assert_line --regexp "^$step +2 +0 +0$"; done
    diff -r {a,b}/build/lib.gpu/sm_90
    cd b
    assert_up_to_date
    kernel plain.cu 903
    build
    assert_stores 903 build/lib.gpu/sm_90/plain.cu.ptx
}

@test "relocatable code from gpu-nvcc is the same in another checkout, and comes from the cache" {
    kernel k.cu 'count++' 'static __device__ int count;'
    project CUDA <<<'add_library(lib OBJECT k.cu)
        set_target_properties(lib PROPERTIES CUDA_SEPARABLE_COMPILATION ON CUDA_ARCHITECTURES 90)'
    export GPU_STAGES_STRICT=1
    checkout a -DCMAKE_CUDA_COMPILER_LAUNCHER=gpu-nvcc
    checkout b -DCMAKE_CUDA_COMPILER_LAUNCHER=gpu-nvcc
    assert_line --regexp '^all +8 +0 +0$'
    cmp {a,b}/build/CMakeFiles/lib.dir/k.cu.o
}

@test "with ccache as launcher and as host compiler, PTX-only targets build, and hit the second time" {
    require_command ccache
    mkdir posing && ln -s "$(command -v ccache)" posing/g++ && ln -s g++ posing/gcc
    PATH=$PWD/posing:$PATH
    kernel k.c 904
    project C CXX <<<'add_gpu_library(lib STATIC KERNELS k.c ARCHITECTURES 75-virtual 86-real 90-virtual)'
    checkout a -DCMAKE_{C,CXX,CUDA}_COMPILER_LAUNCHER=ccache
    checkout b -DCMAKE_{C,CXX,CUDA}_COMPILER_LAUNCHER=ccache
    assert_line --regexp '^all +[1-9][0-9] +0 +0$'
    local pack
    pack=$(cd b && find build -name '*.gpupack')
    cmp {a,b}/"$pack"
    assert_images "b/$pack" compute_75 sm_86 compute_90
}
