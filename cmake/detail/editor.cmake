# Entries in compile_commands.json, so that clangd understands GPU sources. CMake lists only compile
# edges there, so the sources also go into <name>.editor, a target that is never built.

function(_gpu_stages_add_editor_target)
  get_property(wanted TARGET ${target} PROPERTY EXPORT_COMPILE_COMMANDS)
  if(NOT wanted)
    return()
  endif()
  add_subdirectory("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/editor" "${support}/editor" EXCLUDE_FROM_ALL)
  _gpu_stages_lines(definitions "'-D" "$<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>" "'")
  _gpu_stages_lines(includes "'-I" "$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>" "'")
  file(GENERATE OUTPUT "${settings}/editor.rsp" CONTENT "${definitions}${includes}"
       CONDITION "$<COMPILE_LANGUAGE:CUDA>" TARGET ${target})
endfunction()

function(_gpu_stages_show_editor_source)
  if(NOT TARGET ${target}.editor OR source MATCHES "\\.(ll|bc|mlir|ptx|cubin)$")
    return()
  endif()
  _gpu_stages_editor_flags(flags)
  set(here TARGET_DIRECTORY ${target}.editor)
  set_property(TARGET ${target}.editor APPEND PROPERTY SOURCES "${source}")
  set_source_files_properties("${source}" ${here}
                              PROPERTIES LANGUAGE GpuStages COMPILE_OPTIONS "${flags}")
  foreach(property COMPILE_DEFINITIONS INCLUDE_DIRECTORIES GENERATED)
    _gpu_stages_source_property(value ${property})
    if(value)
      set_source_files_properties("${source}" ${here} PROPERTIES ${property} "${value}")
    endif()
  endforeach()
endfunction()

# Enough of gpu-ir-gen's flags to parse the source. They must be right before any tool has run.
function(_gpu_stages_editor_flags out)
  list(GET architectures -1 newest)
  string(REGEX MATCH "^[0-9]+" newest ${newest})
  if(source MATCHES "\\.c$" AND NOT as_cuda)
    set(flags --target=nvptx64-nvidia-cuda -march=sm_${newest} -ffreestanding
              -D__CUDA_ARCH__=${newest}0)
  else()
    _gpu_stages_editor_cuda_flags(flags)
  endif()
  if(cuda_enabled)
    list(APPEND flags "@${settings}/editor.rsp")
  endif()
  _gpu_stages_export_symbol(symbol)
  list(TRANSFORM symbol PREPEND -D)
  _gpu_stages_setting(chosen GPU_OPTIONS "")
  list(FILTER chosen INCLUDE REGEX "^-[DUI][^$]+$")
  set(${out} "-isystem${dialect_headers}" ${flags} ${symbol} ${chosen} PARENT_SCOPE)
endfunction()

function(_gpu_stages_editor_cuda_flags out)
  _gpu_stages_standard_flag(standard)
  set(flags -xcuda --cuda-host-only -nocudainc -nocudalib ${standard}
            -D__CUDACC__ -D__NVCC__ -D__CUDACC_VER_MAJOR__=${cuda_major}
            -D__CUDACC_VER_MINOR__=${cuda_minor} -D__CUDACC_VER_BUILD__=0
            "-include${dialect_headers}/prelude.h" -Xclang -target-sdk-version=12.9)
  foreach(folder IN LISTS cuda_includes)
    list(APPEND flags "-isystem${folder}" "-isystem${folder}/cccl")
  endforeach()
  set(${out} "${flags}" PARENT_SCOPE)
endfunction()
