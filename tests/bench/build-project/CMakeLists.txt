# The project that build-generate fills in. STAGED picks add_gpu_executable() over CMake's CUDA.
cmake_minimum_required(VERSION 4.4)
project(generated LANGUAGES CXX)

file(GLOB sources *.cu)
if(STAGED)
  find_package(GpuStages REQUIRED)
  add_gpu_executable(program ${sources})
  set_target_properties(program PROPERTIES GPU_OPTIONS "${CMAKE_CUDA_FLAGS}")
else()
  enable_language(CUDA)
  add_executable(program ${sources})
endif()
