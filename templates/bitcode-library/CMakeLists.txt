# Device functions in a library of their own. They are inlined into the kernels that call them,
# and an edit to one does not parse those kernels again.
cmake_minimum_required(VERSION 4.4)
project(activate LANGUAGES CXX)

find_package(GpuStages REQUIRED)

add_gpu_bitcode_library(activations activations.cu)
add_gpu_executable(activate activate.cu BITCODE_LIBRARIES activations)
