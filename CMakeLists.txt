cmake_minimum_required(VERSION 3.22)

include(lib/cmake/architectures.cmake)
include(lib/cmake/release.cmake)
project(gpubench VERSION ${release} LANGUAGES C CXX CUDA
        DESCRIPTION "Benchmarks for CUDA memory strategies")

option(GPUBENCH_TESTS "Build the tests, which need cmocka" OFF)
option(GPUBENCH_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CUDA_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

find_package(CUDAToolkit 12.0 REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS C)
find_package(SQLite3 REQUIRED)
find_package(ZLIB REQUIRED)
find_library(ELF_LIBRARY elf REQUIRED)
find_library(DW_LIBRARY dw REQUIRED)
find_library(MD_LIBRARY md REQUIRED)
include(GNUInstallDirs)
include(cmake/libraries.cmake)

# What all of the project's code is compiled with. CUDA::toolkit brings headers only, so that the
# same sources can be linked to the real runtime or to the emulated one.
set(warnings -Wall -Wextra -Wconversion -Wshadow -Wno-missing-field-initializers
             $<$<BOOL:${GPUBENCH_WERROR}>:-Werror>)
add_library(settings INTERFACE)
target_include_directories(settings INTERFACE bench include ${PROJECT_SOURCE_DIR})
target_compile_definitions(settings INTERFACE _GNU_SOURCE GPUBENCH_VERSION="${PROJECT_VERSION}")
target_compile_options(settings INTERFACE "$<$<COMPILE_LANGUAGE:C,CXX>:${warnings}>"
  $<$<COMPILE_LANGUAGE:CUDA>:-Wno-deprecated-gpu-targets>
  "$<$<AND:$<COMPILE_LANGUAGE:CUDA>,$<BOOL:${GPUBENCH_WERROR}>>:--Werror=all-warnings>")
target_link_libraries(settings INTERFACE
  CUDA::toolkit OpenMP::OpenMP_C SQLite::SQLite3 ZLIB::ZLIB gpubench::cjson gpubench::utf8proc
  ${DW_LIBRARY} ${ELF_LIBRARY} ${MD_LIBRARY} m ${CMAKE_DL_LIBS})

set(GPUCOPY_INSTALL ON)
add_subdirectory(lib)
target_compile_options(gpucopy-objects PRIVATE $<TARGET_PROPERTY:settings,INTERFACE_COMPILE_OPTIONS>)

file(GLOB_RECURSE bench_sources CONFIGURE_DEPENDS bench/*.c)
file(GLOB kernel_sources CONFIGURE_DEPENDS kernels/*.cu)
set(main_source ${PROJECT_SOURCE_DIR}/bench/cli/main.c)
list(REMOVE_ITEM bench_sources ${main_source})

add_library(bench STATIC ${bench_sources} ${kernel_sources})
target_include_directories(bench PRIVATE kernels)
target_link_libraries(bench PUBLIC settings gpucopy::static)

add_executable(gpubench ${main_source})
target_link_libraries(gpubench PRIVATE bench)
# For a plug-in that leaves the CUDA runtime unlinked.
set_target_properties(gpubench PROPERTIES BUILD_RPATH ${CUDAToolkit_LIBRARY_DIR})
add_subdirectory(plugins)
add_subdirectory(recorder)
add_dependencies(gpubench recorder)

include(cmake/install.cmake)
include(cmake/package.cmake)

enable_testing()
if(GPUBENCH_TESTS)
  add_subdirectory(tests)
else()
  add_subdirectory(tests EXCLUDE_FROM_ALL) # for the target gpubench-emulated
endif()
