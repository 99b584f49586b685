# The examples as a project of their own. They use an installed gpucopy, or else build its sources.
cmake_minimum_required(VERSION 3.22)
project(gpucopy-examples LANGUAGES C CXX CUDA)

find_package(gpucopy 1.0 QUIET)
if(NOT gpucopy_FOUND)
  include(FetchContent)
  # From elsewhere: GIT_REPOSITORY and GIT_TAG in place of SOURCE_DIR.
  FetchContent_Declare(gpucopy SOURCE_DIR ${PROJECT_SOURCE_DIR}/../.. SOURCE_SUBDIR lib)
  FetchContent_MakeAvailable(gpucopy)
endif()

foreach(source first.c jagged_upload.c kv_offload.cu halo_graph.cu)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE gpucopy::gpucopy)
endforeach()
