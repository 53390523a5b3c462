# <name>_kernels.h, and the compiles that wait for it.
#
# The header needs the target's flags, so it comes after the anchor. It can therefore not be a
# dependency of the target, which would hold the anchor up too; each source waits on its own.

# The source's parameters, as its latest architecture has them. Where clang parses it, a second
# parse gives them, beside the device chain. Else they come from its PTX or its cubin.
function(_gpu_stages_add_interface)
  list(TRANSFORM architectures REPLACE "-.*" "")
  list(SORT architectures COMPARE NATURAL)
  list(GET architectures -1 number)
  if(source MATCHES "\\.cubin$")
    set(path "${work}/sm_${number}/${name}.cubin")
    set(label "sm_${number}=")
  elseif(frontend STREQUAL "nvcc" OR source MATCHES "\\.(ll|bc|mlir|ptx)$")
    set(path "${work}/sm_${number}/${name}.ptx")
    set(label "compute_${number}=")
  else()
    set(path "${work}/objects/${name}.interface")
    set(label "")
    _gpu_stages_add_parse_edge("${path}" device interface --stage interface --arch ${number})
  endif()
  _gpu_stages_list_arguments(header ARGS --source "${name}" "${label}${path}" FILES "${path}")
endfunction()

# Empty for a target without one.
function(_gpu_stages_kernels_header out target)
  get_property(has_kernels TARGET ${target} PROPERTY _GPU_STAGES_KERNELS)
  get_property(its_kind TARGET ${target} PROPERTY _GPU_STAGES_KIND)
  get_property(its_dir TARGET ${target} PROPERTY BINARY_DIR)
  _gpu_stages_drop_headers(has_kernels)
  set(${out} "" PARENT_SCOPE)
  if(has_kernels AND its_kind STREQUAL "program")
    _gpu_stages_per_configuration(directory "${its_dir}/${target}.gpu")
    set(${out} "${directory}/include/${target}_kernels.h" PARENT_SCOPE)
  endif()
endfunction()

# What OBJECT_DEPENDS names for the header, since that property takes no $<CONFIG>.
function(_gpu_stages_get_header_alias out target)
  _gpu_stages_kernels_header(header ${target})
  string(REPLACE "/$<CONFIG>/include/${target}_kernels.h" "/header" alias "${header}")
  set(${out} "${alias}" PARENT_SCOPE)
endfunction()

# Makes the alias a phony edge to the current configuration's header. It is a byproduct, so that
# CMake does not attach the command to the targets that name it. Gives the output to depend on.
function(_gpu_stages_add_header_alias out target header)
  _gpu_stages_get_header_alias(alias ${target})
  set(${out} "" PARENT_SCOPE)
  if(NOT alias STREQUAL header)
    # cmake-lint: disable=E1125
    add_custom_command(OUTPUT "${alias}.done" BYPRODUCTS "${alias}" DEPENDS "${header}" COMMENT "")
    set(${out} "${alias}.done" PARENT_SCOPE)
    cmake_path(GET alias PARENT_PATH directory)
    _gpu_stages_link_current_headers("${directory}")
  endif()
endfunction()

# Has each build point <directory>/include, a single configuration's path, at its own headers.
function(_gpu_stages_link_current_headers directory)
  if(NOT IS_SYMLINK "${directory}/include")
    file(REMOVE_RECURSE "${directory}/include")
  endif()
  set_property(GLOBAL APPEND PROPERTY _GPU_STAGES_EVERY_BUILD COMMAND mkdir -p "${directory}"
               COMMAND ln -sfn "$<CONFIG>/include" "${directory}/include")
endfunction()

function(_gpu_stages_add_kernels_header header)
  _gpu_stages_write_list(header files)
  _gpu_stages_edge("Writing ${target}_kernels.h" TOOL gpu-pack LINKED
    ARGS header --name ${symbol} -o "${header}" "@${settings}/header.rsp"
    OUTPUT "${header}" DEPENDS ${files})
  _gpu_stages_goal_for(goal "${header}")
  set_property(TARGET ${target} APPEND PROPERTY _GPU_STAGES_GOALS "${goal}")
  cmake_path(GET header PARENT_PATH folder)
  target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${folder}>")
  _gpu_stages_link_privately(GpuStages::gpupack)
  set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES GpuStages::gpupack)
  # Make finishes the stages before the target, and the target before its users.
  if(NOT CMAKE_GENERATOR MATCHES "Makefiles")
    _gpu_stages_add_header_alias(alias_goal ${target} "${header}")
    add_custom_target(${target}.header DEPENDS "${goal}" ${alias_goal})
    set_property(GLOBAL APPEND PROPERTY _GPU_STAGES_HEADER_OWNERS ${target})
  endif()
endfunction()

# Comes last, since the stages read OBJECT_DEPENDS too, and a kernel must not wait for its header.
function(_gpu_stages_wait_for_headers)
  get_property(owners GLOBAL PROPERTY _GPU_STAGES_HEADER_OWNERS)
  if(NOT owners)
    return()
  endif()
  _gpu_stages_targets_below(users "${CMAKE_BINARY_DIR}")
  foreach(user IN LISTS users)
    _gpu_stages_enter_target(${user})
    if(NOT type MATCHES "^(INTERFACE_LIBRARY|UTILITY)$")
      _gpu_stages_linked_targets(linked ${target})
      foreach(owner IN LISTS owners)
        if(owner STREQUAL target OR owner IN_LIST linked)
          _gpu_stages_wait_for_header(${owner})
        endif()
      endforeach()
    endif()
  endforeach()
endfunction()

# A user waits as a whole, unless the owner's anchor in turn waits for that user.
function(_gpu_stages_wait_for_header owner)
  _gpu_stages_linked_targets(before_owner ${owner})
  if(NOT target STREQUAL owner AND NOT target IN_LIST before_owner)
    add_dependencies(${target} ${owner}.header)
    return()
  endif()
  _gpu_stages_get_header_alias(header ${owner})
  get_property(sources TARGET ${target} PROPERTY SOURCES)
  foreach(library IN LISTS linked)
    get_property(offered TARGET ${library} PROPERTY INTERFACE_SOURCES)
    list(APPEND sources ${offered})
  endforeach()
  _gpu_stages_file_names(names "${sources}")
  _gpu_stages_drop_headers(names)
  list(FILTER names EXCLUDE REGEX "\\.(o|staged|txt)$")
  foreach(written IN LISTS names)
    _gpu_stages_locate(source "${written}" "${source_dir}" "${binary_dir}")
    set_property(SOURCE "${source}" TARGET_DIRECTORY ${target}
                 APPEND PROPERTY OBJECT_DEPENDS "${header}")
    set_property(SOURCE "${source}" TARGET_DIRECTORY ${target}
                 PROPERTY SKIP_UNITY_BUILD_INCLUSION TRUE)
  endforeach()
endfunction()
