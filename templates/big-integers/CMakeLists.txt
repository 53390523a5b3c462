# Kernels that are written as LLVM IR, run from a cubin and through the driver's compiler.
cmake_minimum_required(VERSION 4.4)
project(big_integers LANGUAGES C)

set(CMAKE_CUDA_ARCHITECTURES all-major CACHE STRING "The GPUs that get a cubin")
find_package(GpuStages REQUIRED)

add_gpu_library(assembled STATIC KERNELS arithmetic.ll)
add_gpu_library(portable STATIC KERNELS arithmetic.ll ARCHITECTURES 75-virtual)
set_source_files_properties(arithmetic.ll PROPERTIES GPU_BLOCK_SIZE 128)

add_executable(big_integers main.c)
target_link_libraries(big_integers PRIVATE assembled portable)
