# What an install has beside the CMake package, and the .deb and the tarball of `cpack`.

get_property(link_options TARGET gpupack PROPERTY INTERFACE_LINK_OPTIONS)
list(JOIN link_options " " link_options)
configure_file(gpupack.pc.in gpupack.pc @ONLY)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/gpupack.pc" DESTINATION lib/pkgconfig COMPONENT runtime)
if(NOT GPU_STAGES_INSTALL_TOOLS)
  return()
endif()

set(made "${CMAKE_CURRENT_BINARY_DIR}/share")
set(pages "")
foreach(tool IN LISTS tools)
  list(APPEND pages "${made}/man/man1/${tool}.1")
  add_custom_command(
    OUTPUT "${made}/man/man1/${tool}.1"
    COMMAND "${CMAKE_COMMAND}" "-DTOOL=$<TARGET_FILE:${tool}>" "-DVERSION=${PROJECT_VERSION}"
            "-DPAGE=${made}/man/man1/${tool}.1" -P "${CMAKE_CURRENT_SOURCE_DIR}/man_page.cmake"
    DEPENDS ${tool} man_page.cmake
    COMMENT "Writing the man page of ${tool}"
    VERBATIM)
  install(FILES completion.bash DESTINATION share/bash-completion/completions RENAME ${tool}
          COMPONENT tools)
endforeach()
add_custom_target(gpu_stages_man_pages ALL DEPENDS ${pages} COMMENT "Writing the man pages")
install(FILES ${pages} DESTINATION share/man/man1 COMPONENT tools)
install(FILES ../README.md ../CHANGELOG.md DESTINATION share/doc/gpu-stages COMPONENT tools)
install(DIRECTORY ../docs DESTINATION share/doc/gpu-stages COMPONENT tools)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB TGZ)
  set(CPACK_PACKAGE_NAME gpu-stages)
  set(CPACK_PACKAGE_CONTACT "GPU Stages" CACHE STRING "The maintainer that the .deb names")
  set(CPACK_PACKAGE_FILE_NAME gpu-stages-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
  set(CPACK_PACKAGE_DESCRIPTION "It needs a CUDA toolkit, 12 or 13, from any source.")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_COMPRESSION_TYPE zstd)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "clang-22, g++")
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "cmake (>= 4.4), ninja-build, libcurl4")
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS mlir-22-tools)
  include(CPack)
endif()
