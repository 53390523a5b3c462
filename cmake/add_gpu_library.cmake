#[[
add_gpu_library(<name> [STATIC|SHARED|MODULE|OBJECT] [<source>...] [KERNELS <source>...]
                [ARCHITECTURES <arch>...] [BITCODE_LIBRARIES <target or file>...])

Like add_library(), with the keywords of add_gpu_executable(). Targets that link the library can
include its <name>_kernels.h.

  add_gpu_library(filters STATIC blur.cu sharpen.cu ARCHITECTURES 90)
  target_link_libraries(viewer PRIVATE filters)
#]]
include_guard(GLOBAL)

function(add_gpu_library name)
  cmake_parse_arguments(PARSE_ARGN arg "STATIC;SHARED;MODULE;OBJECT;EXCLUDE_FROM_ALL" ""
                        "KERNELS;ARCHITECTURES;BITCODE_LIBRARIES")
  _gpu_stages_flags_given(flags STATIC SHARED MODULE OBJECT EXCLUDE_FROM_ALL)
  add_library(${name} ${flags} ${arg_UNPARSED_ARGUMENTS})
  _gpu_stages_register_new(${name} program)
endfunction()
