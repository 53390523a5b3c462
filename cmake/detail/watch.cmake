# A step that detects what the build tool does not: a file replaced or overwritten with an old
# mtime, as package managers, mv and cp -p leave it, and a new header that hides another.
#
# cp -p changes no mtime at all, so the step runs in every build. gpu-watch renews a stamp after
# such a change alone. Each tool's step depends on the toolchain's stamp, and each step that reads
# the project's files on the sources' stamp too.

function(_gpu_stages_watch_stamp out what)
  _gpu_stages_per_configuration(folder "${CMAKE_BINARY_DIR}/CMakeFiles/gpu-stages")
  set(${out} "${folder}/${what}.stamp" PARENT_SCOPE)
endfunction()

# Called in the target's directory, which alone may know the targets that its includes name.
function(_gpu_stages_watch_target)
  set(language GpuStages)
  if(CMAKE_CUDA_COMPILER_LOADED)
    set(language CUDA)
  endif()
  _gpu_stages_lines(includes "" "$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>")
  file(GENERATE OUTPUT "${settings}/includes.txt" CONTENT "${includes}"
       CONDITION "$<COMPILE_LANGUAGE:${language}>" TARGET ${target})
  set_property(GLOBAL APPEND PROPERTY _GPU_STAGES_WATCHED_LISTS "${settings}/includes.txt")
  set_property(GLOBAL APPEND PROPERTY _GPU_STAGES_WATCHED "${source_dir}")
endfunction()

# The stamps for the caller's edge to depend on.
function(_gpu_stages_watch_edge out)
  set(${out} "${toolchain_stamp}" PARENT_SCOPE)
  if(source IN_LIST edge_DEPENDS)
    cmake_path(GET source PARENT_PATH folder)
    _gpu_stages_source_property(includes INCLUDE_DIRECTORIES)
    list(FILTER includes INCLUDE REGEX "^/[^$]*$")
    set_property(GLOBAL APPEND PROPERTY _GPU_STAGES_WATCHED "${folder}" ${includes})
  elseif(NOT edge_TOOL STREQUAL "gpu-ir-link" OR NOT bitcode_libraries)
    return()
  endif()
  set(${out} "${toolchain_stamp}" "${sources_stamp}" PARENT_SCOPE)
endfunction()

function(_gpu_stages_watch_sources)
  get_property(folders GLOBAL PROPERTY _GPU_STAGES_WATCHED)
  get_property(lists GLOBAL PROPERTY _GPU_STAGES_WATCHED_LISTS)
  list(REMOVE_DUPLICATES folders)
  list(TRANSFORM lists PREPEND --list= OUTPUT_VARIABLE listed)
  set(system ${cuda_includes} "${dialect_headers}" /usr/include
             ${CMAKE_C_IMPLICIT_INCLUDE_DIRECTORIES} ${CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES})
  list(TRANSFORM cuda_includes APPEND /cccl)
  list(APPEND system ${cuda_includes})
  list(REMOVE_DUPLICATES system)
  list(TRANSFORM system PREPEND --system=)
  _gpu_stages_write_watch_arguments("${sources_stamp}" ${system} ${listed} ${folders})
  _gpu_stages_add_watch_step("${toolchain_stamp}" "${sources_stamp}" "${targets}")
endfunction()

function(_gpu_stages_watch_toolchain)
  set(programs "${clang}" "${nvcc}" ${ptxas} "${fatbinary}" "${libdevice}")
  _gpu_stages_find_installed_tools(tools)
  set(files ${programs} ${tools} "${cuda_path}")
  list(TRANSFORM files PREPEND --file=)
  _gpu_stages_write_watch_arguments("${toolchain_stamp}" ${files} ${cuda_includes}
                                    "${dialect_headers}")
endfunction()

# None where the project builds them itself.
function(_gpu_stages_find_installed_tools out)
  get_target_property(installed GpuStages::gpu-watch IMPORTED)
  set(${out} "" PARENT_SCOPE)
  if(installed)
    set(tools options ir-gen ir-link ptx-gen pack nvcc)
    list(TRANSFORM tools REPLACE ".+" "$<TARGET_FILE:GpuStages::gpu-\\0>")
    set(${out} "${tools}" PARENT_SCOPE)
  endif()
endfunction()

function(_gpu_stages_write_watch_arguments stamp)
  _gpu_stages_quote(line "--skip=${CMAKE_BINARY_DIR}" ${ARGN})
  file(GENERATE OUTPUT "${stamp}.rsp" CONTENT "${line}\n")
endfunction()

function(_gpu_stages_add_watch_step toolchain_stamp sources_stamp targets)
  set(tool "$<TARGET_FILE:GpuStages::gpu-watch>")
  set(check_toolchain "${tool}" -o "${toolchain_stamp}" "@${toolchain_stamp}.rsp")
  set(check_sources "${tool}" -o "${sources_stamp}" "@${sources_stamp}.rsp")
  if(CMAKE_GENERATOR MATCHES "Makefiles")
    # Make has no restat, but it reads mtimes anew for each target.
    add_custom_target(gpu-stages-check COMMAND ${check_toolchain} COMMAND ${check_sources}
                      BYPRODUCTS "${toolchain_stamp}" "${sources_stamp}" VERBATIM)
    foreach(target IN LISTS targets)
      add_dependencies(${target}.stages gpu-stages-check)
    endforeach()
  else()
    get_property(other_commands GLOBAL PROPERTY _GPU_STAGES_EVERY_BUILD)
    # The last output is never written.
    _gpu_stages_edge("Checking the toolchain and the sources"
      ARGS ${check_toolchain} --log .ninja_log COMMAND ${check_sources} --log .ninja_log
           ${other_commands}
      OUTPUT "${toolchain_stamp}" "${sources_stamp}" "${sources_stamp}.always" DEPENDS "${tool}")
  endif()
endfunction()
