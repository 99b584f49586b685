# The Python package, as `pip install` builds it: the library and the extension, and none of bench/.
cmake_minimum_required(VERSION 3.22)

include(../lib/cmake/architectures.cmake)
project(gpucopy-python LANGUAGES C CXX CUDA)

add_subdirectory(../lib lib EXCLUDE_FROM_ALL)
include(extension.cmake)

add_extension(_native)
target_link_libraries(_native PRIVATE gpucopy::static)
# The CUDA runtime inside must not stand in for a framework's own, nor that for it.
target_link_options(_native PRIVATE LINKER:--exclude-libs,ALL)
# Reading an array takes a few nanoseconds in each of several files.
set_target_properties(_native PROPERTIES INTERPROCEDURAL_OPTIMIZATION ON)
install(TARGETS _native DESTINATION gpucopy COMPONENT python)
