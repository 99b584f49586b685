add_subdirectory(emulator)

# The program's own sources again, under the sanitizers and on the emulated device.
set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
file(GLOB gpucopy_sources CONFIGURE_DEPENDS ${gpucopy_SOURCE_DIR}/src/*.c)
file(GLOB gpucopy_kernels CONFIGURE_DEPENDS ${gpucopy_SOURCE_DIR}/kernels/*.cu)
add_library(gpucopy-emulated STATIC ${gpucopy_sources})
target_emulated_kernels(gpucopy-emulated ${gpucopy_kernels})
set_target_properties(gpucopy-emulated PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(gpucopy-emulated PUBLIC ${gpucopy_SOURCE_DIR}/include
                                            PRIVATE ${gpucopy_SOURCE_DIR}/kernels)
target_compile_options(gpucopy-emulated PUBLIC ${sanitizers} -O1 -g
  $<$<C_COMPILER_ID:Clang>:-Wno-pass-failed>) # checked loops cannot be vectorised or unrolled
target_link_options(gpucopy-emulated PUBLIC ${sanitizers})
target_link_libraries(gpucopy-emulated PUBLIC CUDA::toolkit PRIVATE settings)

add_library(bench-emulated STATIC ${bench_sources})
target_emulated_kernels(bench-emulated ${kernel_sources})
target_link_libraries(bench-emulated PUBLIC settings gpucopy-emulated emulator)

add_executable(gpubench-emulated ${main_source})
target_link_libraries(gpubench-emulated PRIVATE bench-emulated)
foreach(symbols cuda* emulator_* _ZN8emulator* threadIdx blockIdx blockDim gridDim) # to plug-ins
  target_link_options(gpubench-emulated PRIVATE "LINKER:--export-dynamic-symbol=${symbols}")
endforeach()
set_target_properties(gpubench-emulated PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(gpubench-emulated recorder)

if(NOT GPUBENCH_TESTS)
  return()
endif()

add_subdirectory(plugins)

find_library(CMOCKA_LIBRARY cmocka REQUIRED)
file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(support STATIC ${support_sources})
file(GLOB support_kernels CONFIGURE_DEPENDS support/*.cu)
target_emulated_kernels(support ${support_kernels})
target_link_libraries(support PUBLIC bench-emulated ${CMOCKA_LIBRARY})

# Makes a test of each file, run in the repository's root. A program is linked to the libraries
# that follow the pattern; a script is given the build folder.
function(add_tests prefix pattern)
  file(GLOB sources CONFIGURE_DEPENDS ${pattern})
  foreach(source IN LISTS sources)
    cmake_path(GET source STEM stem)
    set(name ${prefix}${stem})
    if(source MATCHES "\\.sh$")
      set(command bash ${source} ${PROJECT_BINARY_DIR})
    else()
      add_executable(${name} ${source})
      target_link_libraries(${name} PRIVATE ${ARGN})
      set(command ${name})
    endif()
    add_test(NAME ${name} COMMAND ${command} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set_tests_properties(${name} PROPERTIES TIMEOUT 300)
    if(prefix STREQUAL gpu_)
      set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 RUN_SERIAL ON)
    endif()
  endforeach()
endfunction()

add_tests("" unit/test_*.c support)
add_library(nvidia-ml SHARED emulator/nvml.c)
set_target_properties(nvidia-ml PROPERTIES SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY nvml)
target_include_directories(nvidia-ml PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(test_monitor PRIVATE nvidia-ml)
add_tests(cli_ cli/test_*.sh)
add_tests(gpu_ gpu/test_*.c bench)
add_tests(gpu_ gpu/test_*.sh)
add_subdirectory(gpucopy)
add_subdirectory(profile)
add_subdirectory(../python/tests python)

if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/fuzz/CMakeLists.txt)
  add_subdirectory(fuzz)
endif()
