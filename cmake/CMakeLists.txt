# Offers the package three ways: to a parent project, from this build tree, and from an install.

foreach(tool IN LISTS tools)
  add_executable(GpuStages::${tool} ALIAS ${tool})
endforeach()
add_library(GpuStages::gpupack ALIAS gpupack)
include(GpuStages.cmake)
_gpu_stages_describe_tools("${GPU_STAGES_DEFAULT_CLANG}"
                           "${PROJECT_BINARY_DIR}/share/gpu-stages/include")

set(package lib/cmake/GpuStages)
set(imported_targets ${tools} gpupack)
list(TRANSFORM imported_targets PREPEND GpuStages::)
include(CMakePackageConfigHelpers)
write_basic_package_version_file("${PROJECT_BINARY_DIR}/${package}/GpuStagesConfigVersion.cmake"
                                 COMPATIBILITY SameMajorVersion)

set(modules "${CMAKE_CURRENT_SOURCE_DIR}")
configure_file(GpuStagesConfig.cmake.in "${PROJECT_BINARY_DIR}/${package}/GpuStagesConfig.cmake"
               @ONLY)
export(TARGETS gpupack NAMESPACE GpuStages::
       FILE "${PROJECT_BINARY_DIR}/${package}/GpuStagesRuntime.cmake")
export(TARGETS ${tools} NAMESPACE GpuStages::
       FILE "${PROJECT_BINARY_DIR}/${package}/GpuStagesTools.cmake")
foreach(folder ninja templates)
  file(CREATE_LINK "${PROJECT_SOURCE_DIR}/${folder}"
       "${PROJECT_BINARY_DIR}/share/gpu-stages/${folder}" SYMBOLIC)
endforeach()

# The folders are fixed, because the tools find their headers relative to themselves.
set(modules [[${CMAKE_CURRENT_LIST_DIR}]])
configure_file(GpuStagesConfig.cmake.in for-install/GpuStagesConfig.cmake @ONLY)

# All that the users of a library with KERNELS need.
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME runtime)
install(TARGETS gpupack EXPORT GpuStagesRuntime ARCHIVE DESTINATION lib)
install(EXPORT GpuStagesRuntime NAMESPACE GpuStages:: DESTINATION ${package})
install(FILES "${PROJECT_SOURCE_DIR}/lib/runtime/gpupack.h" DESTINATION include)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/for-install/GpuStagesConfig.cmake"
              "${PROJECT_BINARY_DIR}/${package}/GpuStagesConfigVersion.cmake"
        DESTINATION ${package})
if(NOT GPU_STAGES_INSTALL_TOOLS)
  return()
endif()

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME tools)
install(TARGETS ${tools} EXPORT GpuStagesTools RUNTIME DESTINATION bin)
install(EXPORT GpuStagesTools NAMESPACE GpuStages:: DESTINATION ${package})
install(DIRECTORY ./ DESTINATION ${package} FILES_MATCHING PATTERN *.cmake PATTERN *.sh)
install(FILES detail/editor/CMakeLists.txt DESTINATION ${package}/detail/editor)
install(DIRECTORY "${PROJECT_SOURCE_DIR}/lib/frontend/include" "${PROJECT_SOURCE_DIR}/ninja"
                  "${PROJECT_SOURCE_DIR}/templates" DESTINATION share/gpu-stages)
