# The steps from one source to its images and, for an ordinary CUDA file, to its object.

function(_gpu_stages_add_cuda_file out)
  _gpu_stages_enter_source(cuda)
  set(stem "${work}/objects/${name}")
  _gpu_stages_object_path(object "${name}")
  set(${out} "${object}" PARENT_SCOPE)
  _gpu_stages_kernels_header(header ${target})
  list(APPEND inputs ${header})
  _gpu_stages_is_made(made "${object}")
  if(made)
    return()
  endif()
  _gpu_stages_reject_unity_build(${target} "${source}")
  if(frontend STREQUAL "nvcc")
    _gpu_stages_add_nvcc_object()
  else()
    set(half_options --id "${target}/${name}" --other-half "${options}.host.rsp")
    _gpu_stages_add_images(images files)
    set(half_options --id "${target}/${name}" --other-half "${options}.device.rsp")
    _gpu_stages_add_host_half()
    _gpu_stages_add_fatbin_object()
  endif()
  _gpu_stages_mark_object("${object}")
  set_property(TARGET ${target} APPEND PROPERTY _GPU_STAGES_CUDA_ARCHITECTURES ${architectures})
endfunction()

function(_gpu_stages_add_host_half)
  _gpu_stages_add_parse_edge("${stem}.host.ir" host "host half" --stage host)
  _gpu_stages_edge("Compiling ${name} (${target}, host half)" TOOL gpu-ir-gen HEAVY
    ARGS "@${options}.host.rsp" --stage host-object -o "${stem}.host.o" "${stem}.host.ir"
    OUTPUT "${stem}.host.o" DEPENDS "${stem}.host.ir" "${options}.host.rsp" "${clang}")
endfunction()

function(_gpu_stages_add_fatbin_object)
  _gpu_stages_edge("Packing ${name} (${target})" TOOL gpu-pack
    ARGS fatbin "@${options}.fatbin.rsp" -o "${stem}.fatbin" ${images}
    OUTPUT "${stem}.fatbin" DEPENDS ${files} "${options}.fatbin.rsp" "${fatbinary}")
  _gpu_stages_goal_for(goal "${object}")
  _gpu_stages_get_fallback_depfile(depfile_arguments ${frontend} "${goal}")
  _gpu_stages_edge("Embedding ${name} (${target})" TOOL gpu-pack LINKED
    ARGS embed --host "${stem}.host.o" -o "${object}" "${stem}.fatbin" ${depfile_arguments}
    OUTPUT "${object}" DEPENDS "${stem}.host.o" "${stem}.fatbin")
endfunction()

# A step that may run nvcc must list the headers that nvcc reads. Returns the tool's arguments for
# that, followed by the DEPFILE argument of _gpu_stages_edge().
function(_gpu_stages_get_fallback_depfile out frontend output)
  set(${out} "" PARENT_SCOPE)
  if(frontend STREQUAL "auto")
    _gpu_stages_build_path(relative_output "${output}")
    string(REPLACE "${work}" "${settings}" depfile "${output}.d")
    set(${out} --depfile "${depfile}" --depfile-target "${relative_output}" DEPFILE "${depfile}"
        PARENT_SCOPE)
  endif()
endfunction()

function(_gpu_stages_add_nvcc_object)
  set(outputs "${object}")
  foreach(architecture IN LISTS architectures)
    string(REGEX REPLACE "-.*" "" number ${architecture})
    list(APPEND outputs "${work}/sm_${number}/${name}.ptx")
    if(NOT architecture MATCHES "-virtual$")
      list(APPEND outputs "${work}/sm_${number}/${name}.cubin")
    endif()
  endforeach()
  _gpu_stages_goal_for(goal "${object}")
  _gpu_stages_build_path(goal "${goal}")
  _gpu_stages_edge("Compiling ${name} with nvcc (${target})" TOOL gpu-nvcc HEAVY LINKED
    ARGS "@${options}.all.rsp" --dump-dir "${work}" --dump-name "${name}" ${as_cuda}
         --id "${target}/${name}" --depfile "${stem}.d" --depfile-target "${goal}"
         -c "${source}" -o "${object}"
    OUTPUT ${outputs} DEPFILE "${stem}.d"
    DEPENDS ${inputs} "${options}.all.rsp" "${nvcc}" ${ptxas} "${libdevice}" "${fatbinary}")
endfunction()

# Gives the source's images as gpu-pack takes them (sm_90=<cubin>, compute_90=<ptx>), and as files.
function(_gpu_stages_add_images images_out files_out)
  set(images "")
  set(stage_flags "")
  foreach(architecture IN LISTS architectures)
    string(REGEX REPLACE "-.*" "" number ${architecture})
    set(dump "${work}/sm_${number}/${name}")
    if(NOT source MATCHES "\\.cubin$")
      _gpu_stages_add_ptx()
      set(assembly "${dump}.ptx")
    else()
      set(assembly "${source}")
    endif()
    if(NOT architecture MATCHES "-virtual$")
      _gpu_stages_add_back_end_edge(Assembling cubin "${assembly}" "${dump}.cubin" "${ptxas}")
      list(APPEND images "sm_${number}=${dump}.cubin")
    elseif(source MATCHES "\\.cubin$")
      message(FATAL_ERROR "${target}: ${name} is machine code, so it has no PTX for "
                          "${architecture}. Set its GPU_ARCHITECTURES to the one it was made for.")
    endif()
    if(NOT architecture MATCHES "-real$" AND NOT source MATCHES "\\.cubin$")
      list(APPEND images "compute_${number}=${dump}.ptx")
    endif()
  endforeach()
  set(${images_out} "${images}" PARENT_SCOPE)
  string(REGEX REPLACE "(^|;)[a-z]+_[0-9]+[af]?=" "\\1" files "${images}")
  _gpu_stages_note_block_sizes()
  set(${files_out} "${files}" PARENT_SCOPE)
endfunction()

function(_gpu_stages_add_ptx)
  if(source MATCHES "\\.ptx$")
    _gpu_stages_ready_made_flags(stage_flags)
    _gpu_stages_add_back_end_edge(Copying ptx "${source}" "${dump}.ptx" ${ptxas})
  elseif(frontend STREQUAL "nvcc")
    set(inputs ${inputs} "${nvcc}" "${libdevice}")
    _gpu_stages_add_first_stage("${dump}.ptx" all)
  else()
    _gpu_stages_add_codegen()
    _gpu_stages_add_link_edge()
    _gpu_stages_add_back_end_edge(Optimising optimize "${dump}.linked.bc" "${dump}.optimized.bc")
    _gpu_stages_back_end_files(library)
    _gpu_stages_get_fallback_depfile(stage_flags ${frontend} "${dump}.ptx")
    _gpu_stages_add_back_end_edge(Lowering ptx "${dump}.optimized.bc" "${dump}.ptx" ${library})
  endif()
endfunction()

# Ready-made PTX is given a version that ptxas reads.
function(_gpu_stages_ready_made_flags out)
  list(TRANSFORM ptxas PREPEND --ptxas= OUTPUT_VARIABLE flags)
  set(${out} ${flags} PARENT_SCOPE)
endfunction()

# What the back end reads besides its input.
function(_gpu_stages_back_end_files out)
  _gpu_stages_setting(backend GPU_BACKEND llvm)
  string(REGEX MATCH "^[0-9]+" generation ${number})
  set(library "")
  if(NOT backend MATCHES "^(llvm|nvvm)$")
    message(FATAL_ERROR "${target}: ${name}: GPU_BACKEND is '${backend}'. Set it to llvm or nvvm.")
  elseif(backend STREQUAL "nvvm" AND generation LESS 100)
    message(FATAL_ERROR "${target}: ${name}: for sm_${number} libNVVM reads only LLVM 7's IR; it "
                        "reads today's from sm_100 on. Use GPU_BACKEND llvm, or GPU_FRONTEND nvcc "
                        "for NVIDIA's whole compiler.")
  elseif(backend STREQUAL "nvvm")
    file(GLOB library "${cuda_path}/lib/libnvvm.so.4" "${cuda_path}/nvvm/lib64/libnvvm.so.4")
  endif()
  set(${out} ${library} PARENT_SCOPE)
endfunction()

function(_gpu_stages_add_codegen)
  _gpu_stages_add_first_stage("${dump}.codegen.bc" device)
endfunction()

function(_gpu_stages_add_first_stage output flags)
  _gpu_stages_try_override(overridden "${source}" "${output}")
  if(NOT overridden)
    _gpu_stages_add_parse_edge("${output}" ${flags} sm_${number} --arch ${number})
  endif()
endfunction()

function(_gpu_stages_add_parse_edge output flags label)
  if(NOT frontend STREQUAL "nvcc" AND NOT source MATCHES "\\.(ll|bc|mlir)$")
    list(APPEND inputs "${clang}")
  endif()
  _gpu_stages_build_path(spelt "${output}")
  string(REPLACE "${work}" "${settings}" depfile "${output}.d")
  _gpu_stages_edge("Parsing ${name} (${target}, ${label})" TOOL gpu-ir-gen HEAVY
    ARGS "@${options}.${flags}.rsp" ${half_options} ${as_cuda} ${ARGN} --depfile "${depfile}"
         -o "${spelt}" "${source}"
    OUTPUT "${output}" DEPFILE "${depfile}" DEPENDS ${inputs} "${options}.${flags}.rsp")
endfunction()

function(_gpu_stages_add_link_edge)
  _gpu_stages_try_override(overridden "${dump}.codegen.bc" "${dump}.linked.bc")
  if(overridden)
    return()
  endif()
  _gpu_stages_bitcode_files(libraries ${number})
  _gpu_stages_edge("Linking ${name} (${target}, sm_${number})" TOOL gpu-ir-link
    ARGS "@${options}.link.rsp" --arch ${number} -o "${dump}.linked.bc" "${dump}.codegen.bc"
         ${libraries}
    OUTPUT "${dump}.linked.bc"
    DEPENDS "${dump}.codegen.bc" ${libraries} "${options}.link.rsp" "${libdevice}")
endfunction()

function(_gpu_stages_add_back_end_edge verb stage input output)
  _gpu_stages_try_override(overridden "${input}" "${output}")
  if(overridden)
    return()
  endif()
  _gpu_stages_edge("${verb} ${name} (${target}, sm_${number})" TOOL gpu-ptx-gen HEAVY
    ARGS "@${options}.${stage}.rsp" --arch ${number} --stage ${stage} -o "${output}" "${input}"
         ${stage_flags}
    OUTPUT "${output}" DEPENDS "${input}" "${options}.${stage}.rsp" ${ARGN})
endfunction()
