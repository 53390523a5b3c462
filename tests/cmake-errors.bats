#!/usr/bin/env bats
# What cannot be built is refused when configuring, with one message.

load helpers/common
load helpers/cmake

# refuses COMMANDS MESSAGE [ARGUMENT...]
refuses() {
    kernel a.c
    kernel a.cu
    project NONE <<<"$1"
    rm -rf build
    refused "${@:2}"
}

PACK='add_gpu_pack(p KERNELS a.c)'

@test "a missing clang" {
    refuses "$PACK" "cannot run clang (/none/clang). Install clang-22" -DGPU_STAGES_CLANG=/none/clang
}

@test "another version of clang" {
    write_script clang 'echo "clang version 14.0.6"'
    refuses "$PACK" "is built on LLVM 22, but $PWD/clang is clang 14" -DGPU_STAGES_CLANG="$PWD/clang"
}

@test "a missing toolkit" {
    refuses "$PACK" "found no CUDA toolkit. Install CUDA 12 or 13" \
        -DCMAKE_DISABLE_FIND_PACKAGE_CUDAToolkit=ON
}

@test "a missing ptxas" {
    refuses "$PACK" "needs ptxas, but there is no /none/ptxas" -DGPU_STAGES_PTXAS=/none/ptxas
}

@test "a misspelt architecture" {
    refuses "$PACK" "p: a.c: 'sm_90' is not a GPU architecture" -DCMAKE_CUDA_ARCHITECTURES=sm_90
}

@test "an architecture that LLVM or ptxas lacks" {
    refuses "$PACK" "LLVM 22 does not support architecture 91. Choose from:" \
        -DCMAKE_CUDA_ARCHITECTURES='80;91'
    refuses "$PACK" "ptxas does not support architecture 35" -DCMAKE_CUDA_ARCHITECTURES=35
}

@test "native, where there is no GPU" {
    CUDA_VISIBLE_DEVICES='' refuses 'add_gpu_pack(p KERNELS a.c ARCHITECTURES native)' \
        "no GPU is visible. Name the architectures instead, such as 80;90."
}

@test "an unknown keyword" {
    refuses 'add_gpu_pack(p KERNELS a.c ARCHITECTURE 90)' "p: unknown keyword ARCHITECTURE."
}

@test "a missing source" {
    refuses 'add_gpu_pack(p KERNELS none.c)' "p: cannot find the source none.c"
}

@test "a source of a kind that cannot be a kernel" {
    refuses 'add_gpu_pack(p KERNELS a.cpp)' "The kinds allowed are .cu .c .ll .bc .mlir .ptx .cubin."
}

@test "an unknown front end or back end" {
    refuses "$PACK" "GPU_FRONTEND is 'gcc'. Set it to auto, clang or nvcc." -DGPU_STAGES_FRONTEND=gcc
    refuses "$PACK" "GPU_BACKEND is 'gcc'. Set it to llvm or nvvm." -DGPU_STAGES_BACKEND=gcc
    refuses "$PACK" "for sm_90 libNVVM reads only LLVM 7's IR" -DGPU_STAGES_BACKEND=nvvm \
        -DGPU_STAGES_ARCHITECTURES=90
}

@test "a bitcode library that is none" {
    refuses 'add_gpu_pack(p KERNELS a.c BITCODE_LIBRARIES m)' \
        "'m' in BITCODE_LIBRARIES is neither a .bc or .ll file nor a target"
}

@test "a bitcode library for a source that nvcc builds" {
    refuses 'add_gpu_pack(p KERNELS a.cu BITCODE_LIBRARIES m.bc)' \
        "GPU_FRONTEND nvcc has no bitcode" -DGPU_STAGES_FRONTEND=nvcc
}

@test "a target that cannot take sources" {
    refuses 'target_gpu_sources(none a.cu)' "There is no target none."
    refuses $'add_library(i INTERFACE)\ntarget_gpu_sources(i a.cu)' "i compiles nothing"
}

@test "a CUDA source whose path depends on the configuration" {
    # shellcheck disable=SC2016
    refuses 'add_gpu_executable(app $<CONFIG>/a.cu)' "cannot hold a generator expression"
}

@test "a program in a project without a language" {
    refuses 'add_gpu_executable(app a.cu)' "app: the project has no language to link with"
}
