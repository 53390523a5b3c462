# A C program whose kernels are plain C too. It links no CUDA library.
cmake_minimum_required(VERSION 4.4)
project(saxpy LANGUAGES C)

find_package(GpuStages REQUIRED)

add_gpu_executable(saxpy main.c KERNELS saxpy.c)
