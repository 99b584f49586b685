# gpucopy. This folder builds alone, and through add_subdirectory or FetchContent. It gives the
# targets gpucopy::static, gpucopy::shared, and gpucopy::gpucopy, which is the static one.
cmake_minimum_required(VERSION 3.22)

include(cmake/architectures.cmake)
include(cmake/release.cmake)
project(gpucopy VERSION ${release} LANGUAGES C CXX CUDA
        DESCRIPTION "Many copies between the host and a GPU in one call")

option(GPUCOPY_INSTALL "Install the libraries, the header and the package files"
       ${PROJECT_IS_TOP_LEVEL})
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

find_package(CUDAToolkit 12.0 REQUIRED)
find_package(Threads REQUIRED)
include(GNUInstallDirs)

file(GLOB gpucopy_sources CONFIGURE_DEPENDS src/*.c kernels/*.cu)
add_library(gpucopy-objects OBJECT ${gpucopy_sources})
set_target_properties(gpucopy-objects PROPERTIES
  C_STANDARD 11 CUDA_STANDARD 17 POSITION_INDEPENDENT_CODE ON
  C_VISIBILITY_PRESET hidden CUDA_VISIBILITY_PRESET hidden)
target_include_directories(gpucopy-objects PRIVATE include kernels)
target_compile_definitions(gpucopy-objects PRIVATE _GNU_SOURCE)
# With these, nvcc's host code needs nothing of the C++ runtime, and a C compiler can link it.
target_compile_options(gpucopy-objects PRIVATE
  "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-fno-exceptions,-fno-threadsafe-statics>"
  $<$<COMPILE_LANGUAGE:CUDA>:-Wno-deprecated-gpu-targets>)
# A null stream stays the legacy one in a project that compiles everything for per-thread streams.
target_compile_options(gpucopy-objects PRIVATE
  -UCUDA_API_PER_THREAD_DEFAULT_STREAM $<$<COMPILE_LANGUAGE:CUDA>:--default-stream=legacy>)
target_link_libraries(gpucopy-objects PRIVATE CUDA::toolkit)

# The static library uses the program's CUDA runtime. The shared one keeps one of its own to itself.
add_library(gpucopy-static STATIC $<TARGET_OBJECTS:gpucopy-objects>)
add_library(gpucopy-shared SHARED $<TARGET_OBJECTS:gpucopy-objects>)
set(exports ${PROJECT_SOURCE_DIR}/cmake/exports.map)
set_target_properties(gpucopy-shared PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR} LINK_DEPENDS ${exports})
target_link_options(gpucopy-shared PRIVATE
  LINKER:--version-script=${exports} LINKER:--no-undefined LINKER:--as-needed)
target_link_libraries(gpucopy-shared PRIVATE CUDA::cudart_static Threads::Threads)

# A program gets the static runtime, unless its CUDA_RUNTIME_LIBRARY says Shared.
set(wants_shared "$<STREQUAL:$<UPPER_CASE:$<TARGET_PROPERTY:CUDA_RUNTIME_LIBRARY>>,SHARED>")
foreach(kind static shared)
  target_link_libraries(gpucopy-${kind} INTERFACE
    "$<IF:${wants_shared},CUDA::cudart,CUDA::cudart_static>" Threads::Threads)
  set_target_properties(gpucopy-${kind} PROPERTIES
    OUTPUT_NAME gpucopy EXPORT_NAME ${kind} LINKER_LANGUAGE C)
  target_include_directories(gpucopy-${kind} INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  add_library(gpucopy::${kind} ALIAS gpucopy-${kind})
endforeach()
add_library(gpucopy::gpucopy ALIAS gpucopy-static)

if(GPUCOPY_INSTALL)
  include(cmake/install.cmake)
endif()
