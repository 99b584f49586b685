# The program's own sources again, under the sanitizers and on the emulated device.
set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
add_library(bench-emulated STATIC ${bench_sources})
target_compile_options(bench-emulated PUBLIC ${sanitizers} -O1 -g)
target_link_options(bench-emulated PUBLIC ${sanitizers})
target_link_libraries(bench-emulated PUBLIC settings)

add_executable(gpubench-emulated ${main_source})
target_link_libraries(gpubench-emulated PRIVATE bench-emulated)
set_target_properties(gpubench-emulated PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

if(NOT GPUBENCH_TESTS)
  return()
endif()

find_library(CMOCKA_LIBRARY cmocka REQUIRED)
file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(support STATIC ${support_sources})
target_link_libraries(support PUBLIC bench-emulated ${CMOCKA_LIBRARY})

# Every test runs in the repository's root.
file(GLOB unit_tests CONFIGURE_DEPENDS unit/test_*.c)
foreach(source IN LISTS unit_tests)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE support)
  add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endforeach()

file(GLOB cli_tests CONFIGURE_DEPENDS cli/test_*.sh)
foreach(script IN LISTS cli_tests)
  cmake_path(GET script STEM name)
  add_test(NAME cli_${name} COMMAND bash ${script} ${PROJECT_BINARY_DIR}
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endforeach()
