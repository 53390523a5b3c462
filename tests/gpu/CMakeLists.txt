# Programs that need a GPU. Build them anywhere; run them with `run`, which needs only a shell.
# Each takes no arguments, checks itself, and exits 0 if it passes or 77 if there is no GPU.
cmake_minimum_required(VERSION 4.4)
project(gpu_tests LANGUAGES C CXX)

set(CMAKE_CUDA_ARCHITECTURES 90 CACHE STRING "The GPU that the programs will run on")
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/programs")
find_package(GpuStages REQUIRED)

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory("${folder}")
endforeach()
