# A matrix product on Hopper's copy engine (TMA) and tensor cores (wgmma), launched from C.
cmake_minimum_required(VERSION 4.4)
project(gemm LANGUAGES C)

find_package(GpuStages REQUIRED)

add_gpu_executable(gemm main.c KERNELS multiply.cu ARCHITECTURES 90a-real)
