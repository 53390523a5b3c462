# The logic of every tool, as one archive: a tool links only what it calls.

if(CMAKE_C_COMPILER_ID STREQUAL "GNU" AND CMAKE_C_COMPILER_VERSION VERSION_LESS 13)
  message(FATAL_ERROR "GPU Stages is written in C23, which GCC ${CMAKE_C_COMPILER_VERSION} lacks. "
                      "Configure a new build directory with CC set to GCC 13 or later, or to "
                      "clang-22.")
endif()

find_package(PkgConfig REQUIRED)
pkg_check_modules(GPU_STAGES_GLIB REQUIRED glib-2.0>=2.74)
find_program(
  GPU_STAGES_LLVM_CONFIG llvm-config-22
  DOC "llvm-config of LLVM 22")
if(NOT GPU_STAGES_LLVM_CONFIG)
  message(FATAL_ERROR "GPU Stages needs LLVM 22. Install llvm-22-dev and clang-22, "
                      "or set GPU_STAGES_LLVM_CONFIG to its llvm-config.")
endif()

# Sets `result` to the words that llvm-config prints for the other arguments.
function(_gpu_stages_ask_llvm result)
  execute_process(COMMAND "${GPU_STAGES_LLVM_CONFIG}" ${ARGN} OUTPUT_VARIABLE answer
                          COMMAND_ERROR_IS_FATAL ANY)
  separate_arguments(answer UNIX_COMMAND "${answer}")
  set(${result} "${answer}" PARENT_SCOPE)
endfunction()

_gpu_stages_ask_llvm(llvm_version --version)
if(NOT llvm_version MATCHES "^22\\.")
  message(FATAL_ERROR "${GPU_STAGES_LLVM_CONFIG} is LLVM ${llvm_version}, but GPU Stages needs "
                      "LLVM 22. Install llvm-22-dev, or set GPU_STAGES_LLVM_CONFIG.")
endif()
_gpu_stages_ask_llvm(llvm_bin --bindir)
_gpu_stages_ask_llvm(llvm_include --includedir)
_gpu_stages_ask_llvm(llvm_archives --link-static --libfiles nvptx passes irreader linker bitwriter)
set(GPU_STAGES_DEFAULT_CLANG "${llvm_bin}/clang" CACHE INTERNAL "The clang of this LLVM")

# The tools are on every rebuild's path, so they are optimised whatever the configuration.
add_library(gpu_stages_settings INTERFACE)
target_compile_features(gpu_stages_settings INTERFACE c_std_23)
target_compile_options(
  gpu_stages_settings
  INTERFACE -O2 -Wall -Wextra -Wshadow -Wconversion -Wformat=2 -Wstrict-prototypes
            -Wmissing-prototypes -Wwrite-strings -Wvla -Wno-missing-field-initializers
            $<$<BOOL:${GPU_STAGES_WERROR}>:-Werror>)
if(GPU_STAGES_SANITIZE)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
  target_compile_options(gpu_stages_settings INTERFACE -g ${sanitizers})
  target_link_options(gpu_stages_settings INTERFACE ${sanitizers})
endif()

file(GLOB sources CONFIGURE_DEPENDS */*.c)
list(FILTER sources EXCLUDE REGEX "/runtime/[^/]*$")
add_library(gpu_stages STATIC ${sources})
target_include_directories(gpu_stages PUBLIC .)
target_include_directories(gpu_stages SYSTEM PUBLIC ${GPU_STAGES_GLIB_INCLUDE_DIRS}
                                                    "${llvm_include}")
target_compile_definitions(
  gpu_stages PUBLIC _GNU_SOURCE GPU_STAGES_VERSION="${PROJECT_VERSION}"
                    GPU_STAGES_CLANG="${GPU_STAGES_DEFAULT_CLANG}")

# Static and at a fixed address: loading shared libraries would triple the cost of a small edge.
target_link_libraries(
  gpu_stages PUBLIC gpu_stages_settings ${llvm_archives} :libglib-2.0.a :libpcre2-8.a :libelf.a
                    :libjansson.a :libzstd.a :libz.a :libstdc++.a m)
target_link_options(gpu_stages PUBLIC -no-pie -pthread -static-libgcc "-B${llvm_bin}"
                    LINKER:--gc-sections,--as-needed,-z,keep-text-section-prefix)

# The tools find their headers relative to themselves, in a build tree as in an install.
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/share/gpu-stages")
file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/frontend/include"
     "${PROJECT_BINARY_DIR}/share/gpu-stages/include" SYMBOLIC)

if(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/runtime/CMakeLists.txt")
  add_subdirectory(runtime)
endif()
