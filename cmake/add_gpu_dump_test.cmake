#[[
add_gpu_dump_test(<target> BASELINE <file>)

Adds the CTest test <target>-dumps, which runs `gpu-inspect check` on the target's dumps and needs
no GPU. Building <target>-accept builds the target, then makes or updates the baseline. A relative
<file> lies in the current source directory, and may hold $<CONFIG>. The test writes its JUnit
report to <target>-dumps.xml in the current binary directory.

The target is one of GPU Stages, or one that has gpu-nvcc as its compiler launcher.

  enable_testing()
  add_gpu_executable(app main.cu)
  add_gpu_dump_test(app BASELINE app.baseline)
#]]
include_guard(GLOBAL)

function(add_gpu_dump_test target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "BASELINE" "")
  if(DEFINED arg_UNPARSED_ARGUMENTS OR "${arg_BASELINE}" STREQUAL "")
    message(FATAL_ERROR "${target}: write add_gpu_dump_test(${target} BASELINE <file>).")
  endif()
  _gpu_stages_require_compiling_target(${target})
  cmake_path(ABSOLUTE_PATH arg_BASELINE NORMALIZE OUTPUT_VARIABLE baseline)
  _gpu_stages_dump_folder(dumps ${target})
  _gpu_stages_write_object_list(object_list ${target})
  set(check "$<TARGET_FILE:GpuStages::gpu-inspect>" check --baseline "${baseline}" "${dumps}"
            --objects "${object_list}" "--build-type=$<CONFIG>")
  add_test(NAME ${target}-dumps
           COMMAND ${check} --junit "${CMAKE_CURRENT_BINARY_DIR}/${target}-dumps.xml")
  add_custom_target(${target}-accept COMMAND ${check} --update
                    COMMENT "Accepting the kernels of ${target}" VERBATIM)
  add_dependencies(${target}-accept ${target})
  # Under add_subdirectory, nothing else would have the tool built for the test.
  add_dependencies(${target} GpuStages::gpu-inspect)
endfunction()

# The objects that CMake compiles for the target now. A removed source leaves its object behind.
function(_gpu_stages_write_object_list out name)
  _gpu_stages_per_configuration(directory "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${name}-dumps")
  file(GENERATE OUTPUT "${directory}/objects.txt" CONTENT "$<JOIN:$<TARGET_OBJECTS:${name}>,\n>\n")
  set(${out} "${directory}/objects.txt" PARENT_SCOPE)
endfunction()

# Chosen late, as the target may get its GPU sources after this call.
function(_gpu_stages_dump_folder out name)
  _gpu_stages_enter_target(${name})
  _gpu_stages_per_configuration(objects "${binary_dir}/CMakeFiles/${name}.dir")
  set(is_ours "$<BOOL:$<TARGET_PROPERTY:${name},_GPU_STAGES_KIND>>")
  set(${out} "$<${is_ours}:${work}>$<$<NOT:${is_ours}>:${objects}>" PARENT_SCOPE)
endfunction()
