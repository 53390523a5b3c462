#[[
add_gpu_pack(<name> KERNELS <source>... [ARCHITECTURES <arch>...]
             [BITCODE_LIBRARIES <target or file>...])

Builds <name>.gpupack in the current binary directory, for a program to load at run time. The pack
is the target's file, so $<TARGET_FILE:name> and install(TARGETS name DESTINATION ...) find it.

  add_gpu_pack(effects KERNELS blur.cu glow.cu ARCHITECTURES all-major)
  add_dependencies(viewer effects)
#]]
include_guard(GLOBAL)

function(add_gpu_pack name)
  cmake_parse_arguments(PARSE_ARGN arg "" "" "KERNELS;ARCHITECTURES;BITCODE_LIBRARIES")
  if(arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "${name}: a pack holds kernels only. "
                        "Put KERNELS before ${arg_UNPARSED_ARGUMENTS}.")
  endif()
  add_library(${name} STATIC)
  set_target_properties(${name} PROPERTIES PREFIX "" SUFFIX .gpupack
                        ARCHIVE_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  _gpu_stages_unset_per_configuration(${name} <CONFIG>_POSTFIX ARCHIVE_OUTPUT_DIRECTORY_<CONFIG>)
  _gpu_stages_register_new(${name} pack)
endfunction()
