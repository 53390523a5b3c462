# Defines the commands of GPU Stages. docs/cmake.md is the manual.
#
# A command only makes a target and notes what it was given. The build steps are laid out when the
# top directory ends (detail/wire.cmake), so that the order of a project's calls does not matter.
include_guard(GLOBAL)

if(CMAKE_VERSION VERSION_LESS 4.4)
  message(FATAL_ERROR "GPU Stages needs CMake 4.4 or later, and this is ${CMAKE_VERSION}. "
                      "Install a newer one; the project's cmake_minimum_required() can stay.")
endif()

# These keep the policies of whoever includes them, because a new target records its maker's.
foreach(command add_gpu_bitcode_library add_gpu_dump_test add_gpu_executable add_gpu_library
                add_gpu_pack target_gpu_sources)
  include("${CMAKE_CURRENT_LIST_DIR}/${command}.cmake")
endforeach()

cmake_policy(PUSH)
cmake_policy(VERSION 4.4)
foreach(part anchor architectures bitcode block_sizes cuda_properties device_link edge editor
             kernels kernels_header language link options overrides register response_files sources
             stages toolchain watch wire)
  include("${CMAKE_CURRENT_LIST_DIR}/detail/${part}.cmake")
endforeach()
cmake_policy(POP)
