# The plug-ins' header and CMake package, and the plug-ins that are shipped.
add_library(plugin INTERFACE)
add_library(gpubench::plugin ALIAS plugin)
target_include_directories(plugin INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
include(${PROJECT_SOURCE_DIR}/cmake/gpubenchPlugin.cmake)

set(package lib/cmake/gpubench)
include(CMakePackageConfigHelpers)
write_basic_package_version_file(gpubenchConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/gpubench DESTINATION include)
install(TARGETS plugin EXPORT gpubenchTargets)
install(EXPORT gpubenchTargets NAMESPACE gpubench:: DESTINATION ${package})
install(FILES ../cmake/gpubenchConfig.cmake ../cmake/gpubenchPlugin.cmake ../cmake/plugin.map
              ${CMAKE_CURRENT_BINARY_DIR}/gpubenchConfigVersion.cmake DESTINATION ${package})

# Those of PyTorch and RMM are built by the user, against their own. The script finds its sources
# as the program finds its configs, in the build folder as when installed.
configure_file(build-plugin ${PROJECT_BINARY_DIR}/gpubench-build-plugin COPYONLY)
install(PROGRAMS build-plugin DESTINATION bin RENAME gpubench-build-plugin)
foreach(source allocator.h rmm.cu torch.cu)
  configure_file(${source} ${PROJECT_BINARY_DIR}/share/gpubench/plugins/${source} COPYONLY)
  install(FILES ${source} DESTINATION share/gpubench/plugins)
endforeach()
configure_file(../include/gpubench/plugin.h ${PROJECT_BINARY_DIR}/include/gpubench/plugin.h COPYONLY)

# CUB has had its batched copy since CUDA 12.2, and conda's toolkits may lack CUB altogether.
find_file(CUB_MEMCPY_HEADER cub/device/device_memcpy.cuh
          PATHS ${CUDAToolkit_INCLUDE_DIRS} PATH_SUFFIXES cccl NO_DEFAULT_PATH)
if(CUB_MEMCPY_HEADER)
  gpubench_add_plugin(cub cub.cu)
  target_compile_options(cub PRIVATE -Wno-deprecated-gpu-targets)
  set_target_properties(cub PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/gpubench)
  add_dependencies(gpubench cub)
  install(TARGETS cub DESTINATION lib/gpubench)
endif()
