# A matrix product whose tile sizes are chosen by measurement. In this folder:
#
#   gpu-tune build --arch 90 -o bundle gemm.tune    # needs no GPU
#   bundle/run                                      # adds the winner to gemm.tuning; commit that
#
# The next build follows gemm.tuning.
cmake_minimum_required(VERSION 4.4)
project(gemm LANGUAGES CXX)

find_package(GpuStages REQUIRED)

add_gpu_executable(gemm gemm.cu)
set_property(TARGET gemm PROPERTY GPU_TUNING gemm.tuning)
