# Notes a public command's arguments (the caller's arg_* variables) in properties of the target:
#
#   _GPU_STAGES_KIND          program, pack or bitcode
#   _GPU_STAGES_OWNS_CUDA     whether every .cu among its SOURCES is ours to build
#   _GPU_STAGES_OWNS:<source> otherwise, set for the ones that are
#   _GPU_STAGES_KERNELS       device-only sources, as full paths
#   _GPU_STAGES_BITCODE       BITCODE_LIBRARIES, in order: targets and full paths
#   _GPU_STAGES_LAUNCHER      the command to put before heavy edges
#   _GPU_STAGES_FOR:<source>  the ARCHITECTURES of the target_gpu_sources() call that added it

# Each is a property GPU_<name> of a target or a source, with a default in GPU_STAGES_<name>.
function(_gpu_stages_setting_names out)
  set(${out} OPTIONS ARCHITECTURES FRONTEND BACKEND TUNING BLOCK_SIZE OVERRIDES PARENT_SCOPE)
endfunction()

function(_gpu_stages_flags_given out)
  set(given "")
  foreach(flag IN LISTS ARGN)
    if(arg_${flag})
      list(APPEND given ${flag})
    endif()
  endforeach()
  set(${out} ${given} PARENT_SCOPE)
endfunction()

function(_gpu_stages_register_new target kind)
  set_property(TARGET ${target} PROPERTY _GPU_STAGES_OWNS_CUDA TRUE)
  _gpu_stages_register(${target} ${kind})
  if(NOT "${arg_ARCHITECTURES}" STREQUAL "")
    set_property(TARGET ${target} PROPERTY GPU_ARCHITECTURES ${arg_ARCHITECTURES})
  endif()
endfunction()

function(_gpu_stages_register_existing target)
  _gpu_stages_require_compiling_target(${target})
  _gpu_stages_register(${target} program)
  target_sources(${target} PRIVATE ${arg_UNPARSED_ARGUMENTS})
  _gpu_stages_full_paths(sources ${arg_UNPARSED_ARGUMENTS})
  foreach(source IN LISTS sources)
    set_property(TARGET ${target} PROPERTY "_GPU_STAGES_OWNS:${source}" TRUE)
  endforeach()
  if(NOT "${arg_ARCHITECTURES}" STREQUAL "")
    _gpu_stages_note_architectures(${target} ${arg_UNPARSED_ARGUMENTS} ${arg_KERNELS})
  endif()
endfunction()

function(_gpu_stages_note_architectures target)
  if(ARGC EQUAL 1)
    set_property(TARGET ${target} PROPERTY GPU_ARCHITECTURES ${arg_ARCHITECTURES})
  endif()
  _gpu_stages_full_paths(sources ${ARGN})
  foreach(source IN LISTS sources)
    set_property(TARGET ${target} PROPERTY "_GPU_STAGES_FOR:${source}" ${arg_ARCHITECTURES})
  endforeach()
  set_property(TARGET ${target} PROPERTY _GPU_STAGES_LAST_ARCHITECTURES ${arg_ARCHITECTURES})
endfunction()

function(_gpu_stages_require_compiling_target target)
  if(NOT TARGET ${target})
    message(FATAL_ERROR "There is no target ${target}. Add it before its GPU sources.")
  endif()
  get_target_property(type ${target} TYPE)
  get_target_property(imported ${target} IMPORTED)
  get_target_property(aliased ${target} ALIASED_TARGET)
  if(imported OR aliased OR type MATCHES "^(INTERFACE_LIBRARY|UTILITY)$")
    message(FATAL_ERROR "${target} compiles nothing, so it cannot take GPU sources. "
                        "Name an executable or a library that this project builds.")
  endif()
endfunction()

function(_gpu_stages_register target kind)
  _gpu_stages_refuse_unknown_keywords(${arg_UNPARSED_ARGUMENTS} ${arg_KERNELS})
  get_target_property(known ${target} _GPU_STAGES_KIND)
  if(NOT known)
    _gpu_stages_start_target(${target} ${kind})
  endif()
  if("${arg_KERNELS};${arg_BITCODE_LIBRARIES}" MATCHES "\\$<")
    message(FATAL_ERROR "${target}: device-only sources and BITCODE_LIBRARIES cannot be generator "
                        "expressions. Choose them with if() instead.")
  endif()
  _gpu_stages_full_paths(kernels ${arg_KERNELS})
  set_property(TARGET ${target} APPEND PROPERTY _GPU_STAGES_KERNELS ${kernels})
  foreach(library IN LISTS arg_BITCODE_LIBRARIES)
    if(library MATCHES "\\.(bc|ll)$")
      _gpu_stages_full_paths(library "${library}")
    endif()
    set_property(TARGET ${target} APPEND PROPERTY _GPU_STAGES_BITCODE "${library}")
  endforeach()
endfunction()

function(_gpu_stages_refuse_unknown_keywords)
  list(FILTER ARGN INCLUDE REGEX "^[A-Z_]+$")
  if(NOT "${ARGN}" STREQUAL "")
    list(GET ARGN 0 word)
    message(FATAL_ERROR "${target}: unknown keyword ${word}. "
                        "The keywords are KERNELS, ARCHITECTURES and BITCODE_LIBRARIES.")
  endif()
endfunction()

# Does what can only be done in the caller's directory, or with the caller's variables.
function(_gpu_stages_start_target target kind)
  get_property(started GLOBAL PROPERTY _GPU_STAGES_TARGETS SET)
  if(NOT started)
    _gpu_stages_find_toolchain()
    _gpu_stages_enable_language()
    _gpu_stages_schedule_wiring()
  endif()
  set_property(GLOBAL APPEND PROPERTY _GPU_STAGES_TARGETS ${target})
  set_property(TARGET ${target} PROPERTY _GPU_STAGES_KIND ${kind})
  _gpu_stages_note_launcher(${target})
  _gpu_stages_setting_names(names)
  foreach(setting IN LISTS names)
    _gpu_stages_apply_default(${target} ${setting})
  endforeach()
  _gpu_stages_enter_target(${target})
  _gpu_stages_capture_cuda_language_flags()
  if(NOT CMAKE_CUDA_COMPILER_LOADED)
    # An imported target may be visible only in this directory.
    cmake_language(EVAL CODE
                   "cmake_language(DEFER CALL _gpu_stages_apply_cuda_conditions ${target})")
  endif()
  _gpu_stages_watch_target()
  _gpu_stages_add_preparation_target()
  _gpu_stages_add_editor_target()
endfunction()

# A list, or one string of words as a shell would split it.
function(_gpu_stages_note_launcher target)
  set(launcher "${GPU_STAGES_LAUNCHER}")
  if(NOT launcher MATCHES ";" AND NOT EXISTS "${launcher}")
    separate_arguments(launcher UNIX_COMMAND "${launcher}")
  endif()
  set_property(TARGET ${target} PROPERTY _GPU_STAGES_LAUNCHER ${launcher})
endfunction()

function(_gpu_stages_apply_default target setting)
  foreach(variable GPU_STAGES_${setting} GPU_STAGES_GPU_${setting})
    get_property(is_set TARGET ${target} PROPERTY GPU_${setting} SET)
    if(NOT is_set AND NOT "${${variable}}" STREQUAL "")
      set_property(TARGET ${target} PROPERTY GPU_${setting} "${${variable}}")
    endif()
  endforeach()
endfunction()
