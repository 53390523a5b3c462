#[[
add_gpu_bitcode_library(<name> <source>... [ARCHITECTURES <arch>...]
                        [BITCODE_LIBRARIES <target or file>...])

Device functions (.cu .c .ll .bc .mlir) that are linked as bitcode, and so inlined across files. The
library is built for every architecture of the targets that use it, which also get its public
include directories and definitions. With no user, it is built for its own architectures.

  add_gpu_bitcode_library(noise perlin.cu)
  target_include_directories(noise PUBLIC include)
  add_gpu_executable(terrain main.cu BITCODE_LIBRARIES noise)
#]]
include_guard(GLOBAL)

function(add_gpu_bitcode_library name)
  cmake_parse_arguments(PARSE_ARGN arg "" "" "ARCHITECTURES;BITCODE_LIBRARIES")
  set(arg_KERNELS ${arg_UNPARSED_ARGUMENTS})
  add_library(${name} STATIC)
  _gpu_stages_register_new(${name} bitcode)
endfunction()
