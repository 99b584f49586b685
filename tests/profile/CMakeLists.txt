# Programs for the tests of `profile` to watch, on the emulated device and with its CUPTI.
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

target_sources(test_recorder_arguments PRIVATE ${PROJECT_SOURCE_DIR}/recorder/functions.c)
target_include_directories(test_recorder_arguments SYSTEM PRIVATE ${CUPTI_INCLUDE_DIR})
