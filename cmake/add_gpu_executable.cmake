#[[
add_gpu_executable(<name> [<source>...] [KERNELS <source>...] [ARCHITECTURES <arch>...]
                   [BITCODE_LIBRARIES <target or file>...])

Like add_executable(), but device code is built in stages, with dumps in <name>.gpu/.

  <source>           A .cu is an ordinary CUDA file, with both halves and the CUDA runtime.
  KERNELS            Device-only sources (.cu .c .ll .bc .mlir .ptx .cubin), embedded as one pack,
                     reached through <name>_kernels.h.
  ARCHITECTURES      Spelt as in CMAKE_CUDA_ARCHITECTURES, which is the default.
  BITCODE_LIBRARIES  Targets of add_gpu_bitcode_library(), or .bc and .ll files. A later one
                     overrides the functions of earlier ones and of the source.

  add_gpu_executable(app main.c KERNELS saxpy.cu ARCHITECTURES 80-real 90)
#]]
include_guard(GLOBAL)

function(add_gpu_executable name)
  cmake_parse_arguments(PARSE_ARGN arg "WIN32;MACOSX_BUNDLE;EXCLUDE_FROM_ALL" ""
                        "KERNELS;ARCHITECTURES;BITCODE_LIBRARIES")
  _gpu_stages_flags_given(flags WIN32 MACOSX_BUNDLE EXCLUDE_FROM_ALL)
  add_executable(${name} ${flags} ${arg_UNPARSED_ARGUMENTS})
  _gpu_stages_register_new(${name} program)
endfunction()
