# One tool for each main in this folder.

file(GLOB mains CONFIGURE_DEPENDS gpu-*.c)
foreach(main IN LISTS mains)
  cmake_path(GET main STEM tool)
  add_executable(${tool} "${main}")
  target_link_libraries(${tool} PRIVATE gpu_stages)
  set_property(TARGET ${tool} PROPERTY LINKER_TYPE LLD)
  # The generator expression keeps multi-config generators from adding a folder.
  set_property(TARGET ${tool} PROPERTY RUNTIME_OUTPUT_DIRECTORY "$<1:${PROJECT_BINARY_DIR}/bin>")
endforeach()
