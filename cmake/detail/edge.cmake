# One build step.

# _gpu_stages_edge(<comment> [TOOL <tool>] ARGS ... OUTPUT ... [DEPENDS ...] [DEPFILE <file>]
#                  [HEAVY] [LINKED])
#
# HEAVY steps run under GPU_STAGES_LAUNCHER. A LINKED step's first output becomes a source of the
# target. CMake would attach the whole chain behind such a source to the target, but it does not
# follow byproducts; so there the outputs are byproducts, and the step's result is <output>.done.
function(_gpu_stages_edge comment)
  cmake_parse_arguments(PARSE_ARGN edge "HEAVY;LINKED" "TOOL;DEPFILE" "ARGS;OUTPUT;DEPENDS")
  if(edge_TOOL)
    list(PREPEND edge_ARGS "$<TARGET_FILE:GpuStages::${edge_TOOL}>")
    _gpu_stages_watch_edge(stamps)
    list(APPEND edge_DEPENDS "$<TARGET_FILE:GpuStages::${edge_TOOL}>" ${stamps})
  endif()
  if(edge_HEAVY)
    list(PREPEND edge_ARGS ${launcher})
  endif()
  _gpu_stages_declare_outputs(outputs after)
  if(edge_DEPFILE)
    list(APPEND outputs DEPFILE "${edge_DEPFILE}")
  endif()
  _gpu_stages_add_command()
endfunction()

function(_gpu_stages_declare_outputs outputs_out after_out)
  foreach(output IN LISTS edge_OUTPUT)
    set_property(GLOBAL PROPERTY "_GPU_STAGES_MADE:${output}" TRUE)
  endforeach()
  list(GET edge_OUTPUT 0 first)
  set(${outputs_out} ${edge_OUTPUT} PARENT_SCOPE)
  set(${after_out} "" PARENT_SCOPE)
  if(CMAKE_GENERATOR MATCHES "Makefiles")
    # Make has no restat: an output left older than its input would be rebuilt for ever.
    set(${after_out} COMMAND touch ${edge_OUTPUT} PARENT_SCOPE)
  elseif(edge_LINKED)
    set(${outputs_out} "${first}.done" BYPRODUCTS ${edge_OUTPUT} PARENT_SCOPE)
    set(${after_out} COMMAND : > "${first}.done" PARENT_SCOPE)
  endif()
endfunction()

function(_gpu_stages_is_made out path)
  get_property(made GLOBAL PROPERTY "_GPU_STAGES_MADE:${path}" SET)
  set(${out} ${made} PARENT_SCOPE)
endfunction()

# What to depend on to have a LINKED step run.
function(_gpu_stages_goal_for out output)
  if(NOT CMAKE_GENERATOR MATCHES "Makefiles")
    string(APPEND output ".done")
  endif()
  set(${out} "${output}" PARENT_SCOPE)
endfunction()

# A path as the build tool spells it, which is how a depfile must name its output.
function(_gpu_stages_build_path out path)
  string(FIND "${path}" "${CMAKE_BINARY_DIR}/" position)
  if(position EQUAL 0)
    string(LENGTH "${CMAKE_BINARY_DIR}/" start)
    string(SUBSTRING "${path}" ${start} -1 path)
  endif()
  set(${out} "${path}" PARENT_SCOPE)
endfunction()

# With CMP0116 set, CMake runs itself after each command to rewrite the depfile, which is one
# more process on every rebuild's path. Commands of the top directory need no rewriting.
cmake_policy(PUSH)
cmake_policy(VERSION 3.19)
function(_gpu_stages_add_command)
  add_custom_command(OUTPUT ${outputs} COMMAND ${edge_ARGS} ${after} DEPENDS ${edge_DEPENDS}
                     COMMENT "${comment}" VERBATIM)
endfunction()
cmake_policy(POP)
