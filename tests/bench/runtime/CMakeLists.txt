# The programs behind the figures in docs/runtime.md. They need a GPU.
cmake_minimum_required(VERSION 4.4)
set(CMAKE_BUILD_TYPE Release CACHE STRING "")
project(runtime_bench LANGUAGES C CXX)

find_package(GpuStages REQUIRED)
find_package(CUDAToolkit REQUIRED)

add_gpu_executable(launch_cost launch_cost.cu KERNELS idle.cu)
target_link_libraries(launch_cost PRIVATE CUDA::cuda_driver)

set(SOURCES 100 CACHE STRING "The number of sources in the start_by_* programs")
set(EACH 40 CACHE STRING "The number of kernels in each source")

math(EXPR last "${SOURCES} - 1")
foreach(number RANGE ${last})
  # cmake-lint: disable=E1126
  file(CONFIGURE OUTPUT ${number}.cu CONTENT "#define SOURCE ${number}\n#include \"steps.cuh\"\n")
  list(APPEND sources "${PROJECT_BINARY_DIR}/${number}.cu")
endforeach()

add_library(start_cost OBJECT start_cost.cpp)
target_include_directories(start_cost PUBLIC .)
target_compile_definitions(start_cost PUBLIC SOURCES=${SOURCES} EACH=${EACH})
target_link_libraries(start_cost PUBLIC GpuStages::gpupack CUDA::cuda_driver)

add_gpu_executable(start_by_pack by_pack.cpp KERNELS ${sources})
add_gpu_executable(start_by_runtime by_runtime.cpp ${sources})
add_executable(start_by_driver by_driver.cpp)
foreach(way pack runtime driver)
  target_link_libraries(start_by_${way} PRIVATE start_cost)
endforeach()
