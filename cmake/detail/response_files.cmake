# Arguments that reach a step in a file. A target gathers each <step>'s, with the files they name.

function(_gpu_stages_quote out)
  string(REPLACE "'" "'\\''" words "${ARGN}")
  string(REPLACE ";" "' '" words "${words}")
  set(${out} "'${words}'" PARENT_SCOPE)
endfunction()

function(_gpu_stages_list_arguments step)
  cmake_parse_arguments(PARSE_ARGN its "" "" "ARGS;FILES")
  _gpu_stages_quote(line ${its_ARGS})
  set_property(TARGET ${target} APPEND_STRING PROPERTY _GPU_STAGES_${step}_LINES "${line}\n")
  set_property(TARGET ${target} APPEND PROPERTY _GPU_STAGES_${step}_FILES ${its_FILES})
endfunction()

# Into <step>.rsp, because a large pack's would not fit on a command line.
function(_gpu_stages_write_list step files_out)
  get_property(lines TARGET ${target} PROPERTY _GPU_STAGES_${step}_LINES)
  get_property(files TARGET ${target} PROPERTY _GPU_STAGES_${step}_FILES)
  file(GENERATE OUTPUT "${settings}/${step}.rsp" CONTENT "${lines}")
  set(${files_out} ${files} "${settings}/${step}.rsp" PARENT_SCOPE)
endfunction()
