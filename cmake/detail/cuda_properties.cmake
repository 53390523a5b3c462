# The settings of CMake's CUDA language that the stages do not see by themselves. Each takes effect
# or is rejected by name.

function(_gpu_stages_reject_unsupported_properties target)
  string(CONCAT remedy "Unset it, or make ${target} a plain target of the CUDA language, with "
                       "CUDA_COMPILER_LAUNCHER set to gpu-nvcc.")
  foreach(kind PTX CUBIN FATBIN OPTIX)
    get_property(is_on TARGET ${target} PROPERTY CUDA_${kind}_COMPILATION)
    if(is_on)
      message(FATAL_ERROR "${target}: a GPU target does not support CUDA_${kind}_COMPILATION. "
                          "${remedy}")
    endif()
  endforeach()
  _gpu_stages_find_device_lto_property(property ${target})
  if(property)
    message(FATAL_ERROR "${target}: a GPU target does not support device link-time optimisation, "
                        "which is ${property} with CUDA_SEPARABLE_COMPILATION. ${remedy}")
  endif()
endfunction()

# Without separable compilation, a source's device code is a whole program already.
function(_gpu_stages_find_device_lto_property out target)
  set(${out} "" PARENT_SCOPE)
  get_property(is_separable TARGET ${target} PROPERTY CUDA_SEPARABLE_COMPILATION)
  foreach(configuration IN LISTS CMAKE_CONFIGURATION_TYPES CMAKE_BUILD_TYPE ITEMS "")
    string(TOUPPER "INTERPROCEDURAL_OPTIMIZATION_${configuration}" property)
    string(REGEX REPLACE "_$" "" property ${property})
    get_property(is_on TARGET ${target} PROPERTY ${property})
    if(is_separable AND is_on)
      set(${out} ${property} PARENT_SCOPE)
    endif()
  endforeach()
endfunction()

# Called for each CUDA source. A unity build of one source is that source.
function(_gpu_stages_reject_unity_build target source)
  get_property(is_unity_build TARGET ${target} PROPERTY UNITY_BUILD)
  get_property(is_skipped SOURCE "${source}" TARGET_DIRECTORY ${target}
               PROPERTY SKIP_UNITY_BUILD_INCLUSION)
  if(NOT is_unity_build OR is_skipped)
    return()
  endif()
  get_property(earlier_source TARGET ${target} PROPERTY _GPU_STAGES_UNITY_SOURCE)
  if(earlier_source)
    message(FATAL_ERROR "${target}: UNITY_BUILD would join ${earlier_source} and ${source}, but a "
                        "GPU target compiles each CUDA source alone. Set "
                        "SKIP_UNITY_BUILD_INCLUSION on them, or turn UNITY_BUILD off.")
  endif()
  set_property(TARGET ${target} PROPERTY _GPU_STAGES_UNITY_SOURCE "${source}")
endfunction()

# Makes each condition on the CUDA language in <text> true for the private language too.
function(_gpu_stages_extend_cuda_conditions out text)
  set(names "([A-Za-z_]+,)*")
  string(REPLACE "GpuStages,CUDA" "CUDA" text "${text}")
  string(REGEX REPLACE "(\\$<COMPILE_LANGUAGE:${names})CUDA([,>])" "\\1GpuStages,CUDA\\3"
                       text "${text}")
  if(NOT text MATCHES "\\$<OR:\\$<COMPILE_LANGUAGE:GpuStages>")
    string(REGEX REPLACE "\\$<COMPILE_LANG_AND_ID:CUDA,${names}NVIDIA[A-Za-z_,]*>"
                         "$<OR:$<COMPILE_LANGUAGE:GpuStages>,\\0>" text "${text}")
  endif()
  set(${out} "${text}" PARENT_SCOPE)
endfunction()

function(_gpu_stages_extend_property_conditions target prefix)
  foreach(property COMPILE_DEFINITIONS COMPILE_OPTIONS INCLUDE_DIRECTORIES
                   SYSTEM_INCLUDE_DIRECTORIES)
    get_property(value TARGET ${target} PROPERTY ${prefix}${property})
    if(value MATCHES "COMPILE_LANG[^>]*CUDA")
      _gpu_stages_extend_cuda_conditions(value "${value}")
      set_property(TARGET ${target} PROPERTY ${prefix}${property} "${value}")
    endif()
  endforeach()
endfunction()

# Without the CUDA language, the target's flags are those of its anchor (anchor.cmake).
function(_gpu_stages_apply_cuda_conditions target)
  _gpu_stages_extend_property_conditions(${target} "")
  _gpu_stages_follow_links(libraries ${target})
  foreach(library IN LISTS libraries)
    _gpu_stages_extend_property_conditions(${library} INTERFACE_)
  endforeach()
  get_property(directory TARGET ${target} PROPERTY BINARY_DIR)
  get_property(definitions DIRECTORY "${directory}" PROPERTY COMPILE_DEFINITIONS)
  if(definitions MATCHES "COMPILE_LANG[^>]*CUDA")
    _gpu_stages_extend_cuda_conditions(definitions "${definitions}")
    set_property(DIRECTORY "${directory}" PROPERTY COMPILE_DEFINITIONS "${definitions}")
  endif()
endfunction()
