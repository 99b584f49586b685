# find_package(gpubench) gives the program gpubench::gpubench, the header's target gpubench::plugin,
# and gpubench_add_plugin.
include(CMakeFindDependencyMacro)
find_dependency(CUDAToolkit)
include(${CMAKE_CURRENT_LIST_DIR}/gpubenchTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/gpubenchPlugin.cmake)
