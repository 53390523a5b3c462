# Each GPU target compiles one empty object, its anchor, in our private language. That edge gives
# the device chain two things which CMake offers to compile edges alone:
#
#   - the target's flags as CMake works them out, SYSTEM includes and add_definitions() among them;
#   - a place in the build after the generated headers of the target and of all that it links, but
#     before any of those is compiled.

function(_gpu_stages_anchor_object out)
  set(${out} "$<FILTER:$<TARGET_OBJECTS:${target}>,INCLUDE,/gpu-anchor[.]txt[.]o$>" PARENT_SCOPE)
endfunction()

# What to depend on for the recorded flags. Ninja knows the anchor but not the file that it writes;
# and since naming the anchor takes time in proportion to the target's size, one stamp stands in.
function(_gpu_stages_anchor_record out)
  if(CMAKE_GENERATOR MATCHES "Makefiles")
    set(${out} "${settings}/anchor.txt" PARENT_SCOPE)
    return()
  endif()
  set(stamp "${settings}/anchor.done")
  _gpu_stages_is_made(made "${stamp}")
  if(NOT made)
    _gpu_stages_edge("Reading the flags of ${target}"
      ARGS : > "${stamp}" OUTPUT "${stamp}" DEPENDS "${anchor}")
  endif()
  set(${out} "${stamp}" PARENT_SCOPE)
endfunction()

function(_gpu_stages_make_empty_file path)
  if(NOT EXISTS "${path}")
    file(WRITE "${path}" "")
  endif()
endfunction()

# Adds an empty file to the target's sources, with the given source properties.
function(_gpu_stages_add_stub path)
  _gpu_stages_make_empty_file("${path}")
  set_property(TARGET ${target} APPEND PROPERTY SOURCES "${path}")
  set_source_files_properties("${path}" TARGET_DIRECTORY ${target} PROPERTIES ${ARGN})
endfunction()

function(_gpu_stages_add_anchor)
  if(CMAKE_GENERATOR MATCHES "Makefiles")
    _gpu_stages_fill_preparation_target()
  endif()
  set(stub "${support}/gpu-anchor.txt")
  _gpu_stages_add_stub("${stub}" LANGUAGE GpuStages)
  if(cuda_enabled)
    target_compile_options(${target} BEFORE PRIVATE
      "$<$<COMPILE_LANGUAGE:GpuStages>:--record-hidden=${settings}/anchor.txt>")
  else()
    set_property(SOURCE "${stub}" TARGET_DIRECTORY ${target}
                 PROPERTY COMPILE_OPTIONS "--record-all=${settings}/anchor.txt")
  endif()
  _gpu_stages_add_link_marker()
endfunction()

# Make finishes one target before it starts the next, so the anchor cannot wait for its target's
# turn. <name>.prepare generates the target's sources, then has Make build the anchor alone.
function(_gpu_stages_add_preparation_target)
  if(NOT CMAKE_GENERATOR MATCHES "Makefiles")
    return()
  endif()
  set(rules "$<TARGET_INTERMEDIATE_DIR:${target}>")
  _gpu_stages_anchor_object(anchor)
  _gpu_stages_build_path(spelt "${binary_dir}/")
  if(NOT IS_ABSOLUTE "${spelt}")
    set(anchor "$<PATH:RELATIVE_PATH,${anchor},$<1:${CMAKE_BINARY_DIR}>>")
  endif()
  add_custom_target(${target}.prepare COMMAND "$(MAKE)" -s -f "${rules}/build.make" "${anchor}"
                    WORKING_DIRECTORY "${CMAKE_BINARY_DIR}" VERBATIM)
endfunction()

function(_gpu_stages_fill_preparation_target)
  get_property(its_dir TARGET ${target}.prepare PROPERTY BINARY_DIR)
  if(its_dir STREQUAL binary_dir)
    _gpu_stages_prepare_generated_sources()
  endif()
  get_property(earlier TARGET ${target} PROPERTY MANUALLY_ADDED_DEPENDENCIES)
  _gpu_stages_linked_targets(linked ${target})
  list(APPEND earlier ${linked})
  list(REMOVE_ITEM earlier ${target} ${target}.stages)
  if(earlier)
    add_dependencies(${target}.prepare ${earlier})
  endif()
endfunction()

function(_gpu_stages_prepare_generated_sources)
  get_property(sources TARGET ${target} PROPERTY SOURCES)
  get_property(generated TARGET ${target} PROPERTY _GPU_STAGES_GENERATED)
  get_property(header_sets TARGET ${target} PROPERTY HEADER_SETS)
  foreach(header_set IN LISTS header_sets)
    get_property(headers TARGET ${target} PROPERTY HEADER_SET_${header_set})
    list(APPEND generated ${headers})
  endforeach()
  set_property(TARGET ${target}.prepare APPEND PROPERTY SOURCES
               "$<FILTER:$<1:${sources}>,EXCLUDE,[.](o|staged|gpupack)$>" ${generated})
endfunction()
