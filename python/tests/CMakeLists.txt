# The package's tests, in the environment that scripts/test makes. Only GCC's sanitizers can be
# loaded into a Python that was built without them.
set(environment ${PROJECT_SOURCE_DIR}/.toolkit/python)
if(NOT EXISTS ${environment}/requirements.txt OR NOT CMAKE_C_COMPILER_ID STREQUAL GNU)
  message(STATUS "Leaving out the Python tests, which need GCC and a run of scripts/test")
  return()
endif()
set(Python_EXECUTABLE ${environment}/bin/python)
include(../extension.cmake)

# The extension on the emulated device, whose calls it exports for the tests to make too.
add_extension(python-emulated)
target_link_libraries(python-emulated PRIVATE gpucopy-emulated emulator settings)
target_link_options(python-emulated PRIVATE LINKER:-Bsymbolic-functions) # not a framework's runtime
set_target_properties(python-emulated PROPERTIES LIBRARY_OUTPUT_DIRECTORY gpucopy)
file(GLOB modules CONFIGURE_DEPENDS ../gpucopy/*.py)
foreach(module IN LISTS modules)
  cmake_path(GET module FILENAME name)
  configure_file(${module} gpucopy/${name} COPYONLY)
endforeach()

foreach(library asan stdc++)
  execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=lib${library}.so
                  OUTPUT_VARIABLE ${library} OUTPUT_STRIP_TRAILING_WHITESPACE)
endforeach()
set(emulated PYTHONPATH=${CMAKE_CURRENT_BINARY_DIR} LD_PRELOAD=${asan}:${stdc++}
             ASAN_OPTIONS=detect_leaks=0:exitcode=70 PYTHONMALLOC=malloc PYTHONDONTWRITEBYTECODE=1)
add_test(NAME python_emulated COMMAND ${Python_EXECUTABLE} -m pytest -q --tb=short --capture=sys emulated
         WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(python_emulated PROPERTIES TIMEOUT 300 ENVIRONMENT "${emulated}")

# Python cannot load ThreadSanitizer beside the other, so the holds have a test of their own in C.
add_executable(python_test_holds test_holds.c ../native/holds.c)
target_include_directories(python_test_holds SYSTEM PRIVATE ${Python_INCLUDE_DIRS})
target_compile_definitions(python_test_holds PRIVATE Py_LIMITED_API=0x030A0000)
target_link_libraries(python_test_holds PRIVATE harness-for-races)
add_test(NAME python_test_holds COMMAND python_test_holds)

add_test(NAME python_install COMMAND bash python/tests/test_install.sh ${Python_EXECUTABLE}
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(python_install PROPERTIES TIMEOUT 300
  ENVIRONMENT "CUDACXX=${CMAKE_CUDA_COMPILER};CUDAARCHS=${CMAKE_CUDA_ARCHITECTURES}")
