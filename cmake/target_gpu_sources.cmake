#[[
target_gpu_sources(<target> [<source>...] [KERNELS <source>...] [ARCHITECTURES <arch>...]
                   [BITCODE_LIBRARIES <target or file>...])

Adds staged device code to a target that exists, with the keywords of add_gpu_executable().
ARCHITECTURES is for the sources of this call, or for the whole target if the call has none.
Where CMake's CUDA language is enabled, a plain target's other .cu files stay with that.

  add_library(attention STATIC api.cpp)
  target_gpu_sources(attention portable.cu ARCHITECTURES 80 90)
  target_gpu_sources(attention wgmma.cu ARCHITECTURES 90a)
#]]
include_guard(GLOBAL)

function(target_gpu_sources target)
  cmake_parse_arguments(PARSE_ARGN arg "" "" "KERNELS;ARCHITECTURES;BITCODE_LIBRARIES")
  _gpu_stages_register_existing(${target})
endfunction()
