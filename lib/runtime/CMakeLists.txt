# libgpupack, which users' programs link. It needs only the C library.

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(gpupack STATIC ${sources} ../pack/reader.c)
configure_file(gpupack.h "${PROJECT_BINARY_DIR}/include/gpupack.h" COPYONLY)
target_include_directories(
  gpupack
  PRIVATE ..
  INTERFACE "$<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>" "$<INSTALL_INTERFACE:include>")

# The settings are copied, since a static library would export even a private dependency.
target_compile_features(gpupack PRIVATE c_std_23)
target_compile_definitions(gpupack PRIVATE _GNU_SOURCE)
get_target_property(compile_options gpu_stages_settings INTERFACE_COMPILE_OPTIONS)
target_compile_options(gpupack PRIVATE ${compile_options})
target_link_options(gpupack INTERFACE ${sanitizers})
target_link_libraries(gpupack INTERFACE ${CMAKE_DL_LIBS} pthread)

# Hidden, so that two shared libraries may each hold a copy, of any release.
set_target_properties(
  gpupack
  PROPERTIES POSITION_INDEPENDENT_CODE ON
             C_VISIBILITY_PRESET hidden
             ARCHIVE_OUTPUT_DIRECTORY "$<1:${PROJECT_BINARY_DIR}/lib>")
