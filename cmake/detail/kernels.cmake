# Device-only sources: their pack, and how it reaches a program or the disk.

function(_gpu_stages_wire_kernels)
  _gpu_stages_device_only_sources(sources cu c ll bc mlir ptx cubin)
  if(NOT sources AND kind STREQUAL "pack")
    message(FATAL_ERROR "${target}: the pack is empty. List its sources after KERNELS.")
  elseif(NOT sources)
    return()
  endif()
  set(pack "${work}/objects/${target}.gpupack")
  _gpu_stages_add_pack_edge()
  if(kind STREQUAL "pack")
    _gpu_stages_publish_pack()
  else()
    _gpu_stages_embed_pack()
  endif()
endfunction()

function(_gpu_stages_device_only_sources out)
  get_property(sources TARGET ${target} PROPERTY _GPU_STAGES_KERNELS)
  list(REMOVE_DUPLICATES sources)
  _gpu_stages_drop_headers(sources)
  list(JOIN ARGN "|" pattern)
  list(JOIN ARGN " ." allowed)
  foreach(source IN LISTS sources)
    if(NOT source MATCHES "\\.(${pattern})$")
      message(FATAL_ERROR "${target}: ${source} cannot be device code here. "
                          "The kinds allowed are .${allowed}.")
    endif()
  endforeach()
  set(${out} "${sources}" PARENT_SCOPE)
endfunction()

function(_gpu_stages_add_pack_edge)
  set(half_options "")
  foreach(source IN LISTS sources)
    _gpu_stages_enter_source(kernels)
    _gpu_stages_refuse_plain_source()
    _gpu_stages_add_pack_part()
    if(NOT kind STREQUAL "pack")
      _gpu_stages_add_interface()
    endif()
  endforeach()
  _gpu_stages_write_list(pack files)
  set(linked "")
  if(kind STREQUAL "pack")
    set(linked LINKED)
  endif()
  _gpu_stages_edge("Packing the kernels of ${target}" TOOL gpu-pack ${linked}
    ARGS merge -o "${pack}" "@${settings}/pack.rsp" OUTPUT "${pack}" DEPENDS ${files})
endfunction()

# Each source is a pack of its own first, so that an edit reads and compresses no other's images.
function(_gpu_stages_add_pack_part)
  _gpu_stages_add_images(images files)
  _gpu_stages_list_assembly(assembly assembly_files)
  set(part "${work}/objects/${name}.part")
  _gpu_stages_edge("Packing ${name} (${target})" TOOL gpu-pack
    ARGS create -o "${part}" --source "${name}" "@${options}.fatbin.rsp" ${images} ${assembly}
    OUTPUT "${part}" DEPENDS "${options}.fatbin.rsp" ${files} ${assembly_files})
  _gpu_stages_list_arguments(pack ARGS "${part}" FILES "${part}")
endfunction()

# Only PTX tells which pointers a kernel writes through, so each cubin's goes along with it.
function(_gpu_stages_list_assembly arguments_out files_out)
  list(FILTER images INCLUDE REGEX "^sm_")
  if(source MATCHES "\\.cubin$")
    set(images "")
  endif()
  list(TRANSFORM images REPLACE "\\.cubin$" ".ptx")
  string(REGEX REPLACE "(^|;)sm_[0-9]+[af]?=" "\\1" files "${images}")
  list(TRANSFORM images PREPEND --assembled-from=)
  set(${arguments_out} "${images}" PARENT_SCOPE)
  set(${files_out} "${files}" PARENT_SCOPE)
endfunction()

function(_gpu_stages_refuse_plain_source)
  _gpu_stages_object_path(object "${name}")
  _gpu_stages_is_made(also_plain "${object}")
  if(also_plain)
    message(FATAL_ERROR "${target}: ${name} is both a plain source and one of the KERNELS. "
                        "List it once.")
  endif()
endfunction()

# The target is a static library whose archiver copies the pack.
function(_gpu_stages_publish_pack)
  _gpu_stages_define_rule(GpuPack_CREATE_STATIC_LIBRARY
    "sh \"${CMAKE_CURRENT_FUNCTION_LIST_DIR}/copy_pack.sh\" <TARGET> <OBJECTS>")
  set_property(TARGET ${target} PROPERTY LINKER_LANGUAGE GpuPack)
  _gpu_stages_add_object("${pack}")
endfunction()

# The object waits for the header, so that a target in which nothing includes that still builds it.
function(_gpu_stages_embed_pack)
  string(MAKE_C_IDENTIFIER "${target}" symbol)
  _gpu_stages_object_path(object ${target}_kernels)
  _gpu_stages_kernels_header(header ${target})
  _gpu_stages_edge("Embedding the kernels of ${target}" TOOL gpu-pack LINKED
    ARGS embed --name ${symbol} -o "${object}" "${pack}"
    OUTPUT "${object}" DEPENDS "${pack}" "${header}")
  _gpu_stages_add_object("${object}")
  _gpu_stages_add_kernels_header("${header}")
endfunction()
