# The tests of `profile`, and the programs that they watch through the emulated CUPTI.
file(GLOB fetched_headers
  ${PROJECT_SOURCE_DIR}/.toolkit/cupti-${CUDAToolkit_VERSION_MAJOR}.${CUDAToolkit_VERSION_MINOR}/nvidia/*/include)
find_path(CUPTI_INCLUDE_DIR cupti.h NO_DEFAULT_PATH
          HINTS ${CUDAToolkit_INCLUDE_DIRS} ${CUDAToolkit_BIN_DIR}/../extras/CUPTI/include ${fetched_headers})
if(NOT CUPTI_INCLUDE_DIR)
  message(STATUS "Leaving out the tests of profile, which need the CUPTI headers of this toolkit")
  return()
endif()
add_subdirectory(../emulator/cupti cupti)

add_library(subject-objects OBJECT)
target_emulated_kernels(subject-objects ${CMAKE_CURRENT_SOURCE_DIR}/subject.cu)
set_target_properties(subject-objects PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_link_libraries(subject-objects PUBLIC settings gpucopy-emulated emulated-tracing)

add_executable(subject)
target_link_libraries(subject PRIVATE subject-objects emulator)

# The same for Python to load. It takes the place of an installed package's library.
add_library(subject-module MODULE)
target_link_libraries(subject-module PRIVATE subject-objects emulator)
set_target_properties(subject-module PROPERTIES LIBRARY_OUTPUT_DIRECTORY site-packages)
target_link_options(subject-module PRIVATE LINKER:--strip-debug)

add_tests("" test_*.c support)
add_tests(cli_ test_*.sh)
target_sources(test_recorder_arguments PRIVATE ${PROJECT_SOURCE_DIR}/recorder/arguments.c
                                               ${PROJECT_SOURCE_DIR}/recorder/functions.c)
target_include_directories(test_recorder_arguments SYSTEM PRIVATE ${CUPTI_INCLUDE_DIR})

# The example. For the emulated device each <<<>>> is rewritten as a call, on the line where it was.
foreach(name before after)
  set(source ${PROJECT_SOURCE_DIR}/examples/profile/${name}.cu)
  add_executable(gpu_example_${name} ${source})
  target_link_libraries(gpu_example_${name} PRIVATE settings gpucopy::static)

  set(rewritten ${CMAKE_CURRENT_BINARY_DIR}/${name}.cu)
  set(script ${PROJECT_SOURCE_DIR}/tests/gpucopy/launches.sed)
  add_custom_command(OUTPUT ${rewritten} DEPENDS ${source} ${script} VERBATIM COMMAND
                     sed -E -f ${script} -e "1i #line 1 \"${source}\"" ${source} > ${rewritten})
  add_executable(example_${name})
  target_emulated_kernels(example_${name} ${rewritten})
  target_include_directories(example_${name} PRIVATE ${PROJECT_SOURCE_DIR}/examples/profile)
  target_link_libraries(example_${name} PRIVATE settings gpucopy-emulated emulated-tracing emulator)
endforeach()
