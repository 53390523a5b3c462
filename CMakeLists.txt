cmake_minimum_required(VERSION 4.4)
project(
  GpuStages
  VERSION 0.2.0
  DESCRIPTION "CUDA device code, built in small visible stages"
  LANGUAGES C)

option(GPU_STAGES_WERROR "Treat compiler warnings as errors" OFF)
option(GPU_STAGES_SANITIZE "Build the tools with ASan and UBSan" OFF)
option(GPU_STAGES_INSTALL_TOOLS "Install the tools, not just libgpupack" ${PROJECT_IS_TOP_LEVEL})

add_subdirectory(lib)
add_subdirectory(bin)
get_directory_property(tools DIRECTORY bin BUILDSYSTEM_TARGETS)
add_subdirectory(cmake)
add_subdirectory(packaging)
