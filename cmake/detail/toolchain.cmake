# Finds clang and the CUDA toolkit, once, when a project adds its first GPU target. A project that
# only links GpuStages::gpupack needs neither.

function(_gpu_stages_find_toolchain)
  if(NOT CMAKE_GENERATOR MATCHES "Ninja|Makefiles")
    message(FATAL_ERROR "GPU Stages does not support ${CMAKE_GENERATOR}. Configure with -G Ninja.")
  endif()
  _gpu_stages_find_clang()
  _gpu_stages_find_toolkit()
endfunction()

# Whoever includes this package says what the tools were built with, and where their headers are.
function(_gpu_stages_describe_tools default_clang headers)
  _gpu_stages_remember(llvm_major 22)
  _gpu_stages_remember(default_clang "${default_clang}")
  cmake_path(NORMAL_PATH headers)
  _gpu_stages_remember(dialect_headers "${headers}")
endfunction()

# Stores a fact, which _gpu_stages_load_toolchain() turns into the variable <name>.
function(_gpu_stages_remember name)
  set_property(GLOBAL APPEND PROPERTY _GPU_STAGES_TOOLCHAIN ${name})
  set_property(GLOBAL PROPERTY _GPU_STAGES_TOOLCHAIN_${name} ${ARGN})
endfunction()

macro(_gpu_stages_load_toolchain)
  get_property(toolchain_facts GLOBAL PROPERTY _GPU_STAGES_TOOLCHAIN)
  foreach(fact IN LISTS toolchain_facts)
    get_property(${fact} GLOBAL PROPERTY _GPU_STAGES_TOOLCHAIN_${fact})
  endforeach()
endmacro()

function(_gpu_stages_find_clang)
  _gpu_stages_load_toolchain()
  find_program(GPU_STAGES_CLANG NAMES "${default_clang}" clang-${llvm_major} clang
               DOC "The clang that parses GPU sources")
  execute_process(COMMAND "${GPU_STAGES_CLANG}" --target=nvptx64 --print-supported-cpus
                  OUTPUT_VARIABLE answer ERROR_VARIABLE answer)
  set(cure "Install clang-${llvm_major}, or name it with -DGPU_STAGES_CLANG=<file>.")
  if(NOT answer MATCHES "clang version ([0-9]+)")
    message(FATAL_ERROR "GPU Stages cannot run clang (${GPU_STAGES_CLANG}). ${cure}")
  elseif(NOT CMAKE_MATCH_1 EQUAL llvm_major)
    message(FATAL_ERROR "GPU Stages is built on LLVM ${llvm_major}, but ${GPU_STAGES_CLANG} is "
                        "clang ${CMAKE_MATCH_1}. ${cure}")
  endif()
  find_program(clang_file "${GPU_STAGES_CLANG}" NO_CACHE)
  _gpu_stages_remember(clang "${clang_file}")
  _gpu_stages_remember_architectures(llvm_architectures "${answer}")
endfunction()

function(_gpu_stages_remember_architectures name text)
  string(REGEX MATCHALL "sm_[0-9]+[af]?" known "${text}")
  list(TRANSFORM known REPLACE "^sm_" "")
  list(REMOVE_DUPLICATES known)
  list(SORT known COMPARE NATURAL)
  _gpu_stages_remember(${name} ${known})
endfunction()

function(_gpu_stages_find_toolkit)
  if(NOT CMAKE_SIZEOF_VOID_P)
    set(CUDAToolkit_rt_LIBRARY rt) # With no language enabled, the search fails with a warning.
  endif()
  find_package(CUDAToolkit QUIET)
  set(cure "Install CUDA 12 or 13, or name its folder with -DCUDAToolkit_ROOT=<folder>.")
  if(NOT CUDAToolkit_FOUND)
    message(FATAL_ERROR "GPU Stages found no CUDA toolkit. ${cure}")
  elseif(CUDAToolkit_VERSION_MAJOR LESS 12)
    message(FATAL_ERROR "GPU Stages cannot use CUDA ${CUDAToolkit_VERSION} "
                        "(${CUDAToolkit_BIN_DIR}). ${cure}")
  endif()
  _gpu_stages_find_toolkit_files()
  _gpu_stages_remember(cudart_shared "${CUDA_CUDART}")
  cmake_path(GET CUDA_cudart_static_LIBRARY PARENT_PATH libraries)
  _gpu_stages_remember(cuda_libraries "${libraries}")
  _gpu_stages_remember(cuda_major ${CUDAToolkit_VERSION_MAJOR})
  _gpu_stages_remember(cuda_minor ${CUDAToolkit_VERSION_MINOR})
  _gpu_stages_remember(cuda_includes ${CUDAToolkit_INCLUDE_DIRS})
endfunction()

function(_gpu_stages_find_toolkit_files)
  get_filename_component(nvcc "${CUDAToolkit_BIN_DIR}/nvcc" REALPATH)
  cmake_path(GET nvcc PARENT_PATH programs)
  cmake_path(GET programs PARENT_PATH root)
  _gpu_stages_remember(cuda_path "${root}")
  # A wrapper script may add flags or choose the host compiler.
  if(EXISTS "${CUDAToolkit_NVCC_EXECUTABLE}")
    set(nvcc "${CUDAToolkit_NVCC_EXECUTABLE}")
  endif()
  _gpu_stages_remember(nvcc "${nvcc}")
  _gpu_stages_remember(fatbinary "${programs}/fatbinary")
  if(NOT EXISTS "${root}/nvvm" AND EXISTS "${root}/lib/cuda/nvvm")
    string(APPEND root /lib/cuda) # Debian's layout
  endif()
  _gpu_stages_toolkit_file(libdevice "${root}/nvvm/libdevice/libdevice.10.bc")
  _gpu_stages_find_ptxas("${programs}/ptxas")
endfunction()

# A toolkit without ptxas can still build -virtual architectures.
function(_gpu_stages_find_ptxas path)
  set(answer "")
  _gpu_stages_remember(ptxas "")
  if(GPU_STAGES_PTXAS OR EXISTS "${path}")
    _gpu_stages_toolkit_file(ptxas "${path}")
    execute_process(COMMAND "${ptxas}" --help OUTPUT_VARIABLE answer ERROR_QUIET)
  endif()
  _gpu_stages_remember_architectures(ptxas_architectures "${answer}")
endfunction()

# The toolkit's file, unless GPU_STAGES_<NAME> names another.
function(_gpu_stages_toolkit_file name path)
  string(TOUPPER "GPU_STAGES_${name}" variable)
  if(${variable})
    set(path "${${variable}}")
  endif()
  if(NOT IS_ABSOLUTE "${path}" OR NOT EXISTS "${path}")
    message(FATAL_ERROR "GPU Stages needs ${name}, but there is no ${path}. Install the whole "
                        "CUDA toolkit, or give the file's full path with -D${variable}=<file>.")
  endif()
  _gpu_stages_remember(${name} "${path}")
  set(${name} "${path}" PARENT_SCOPE)
endfunction()
