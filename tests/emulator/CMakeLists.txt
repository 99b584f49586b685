# The emulated runtime calls the sanitizers but is not itself instrumented: it switches stacks, and
# stands behind every access that a kernel makes.
file(GLOB emulator_sources CONFIGURE_DEPENDS *.cpp)
add_library(emulator OBJECT ${emulator_sources})
target_compile_options(emulator PRIVATE -O2 -g1)
set_target_properties(emulator PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_link_libraries(emulator PRIVATE settings)
foreach(access load1 load2 load4 load8 load16 store1 store2 store4 store8 store16 memcpy)
  target_link_options(emulator INTERFACE LINKER:--wrap=__asan_${access})
endforeach()

# Compiles .cu files into a target as C++, with a call to the sanitizer at every access and with
# their local variables on the real stack.
function(target_emulated_kernels target)
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    set(options --param=asan-instrumentation-with-call-threshold=0 --param=asan-use-after-return=0
                -Wno-unknown-pragmas)
  else()
    set(options -mllvm -asan-instrumentation-with-call-threshold=0
                -fsanitize-address-use-after-return=never)
  endif()
  target_sources(${target} PRIVATE ${ARGN})
  set_source_files_properties(${ARGN} PROPERTIES LANGUAGE CXX
    INCLUDE_DIRECTORIES ${CMAKE_CURRENT_FUNCTION_LIST_DIR}
    COMPILE_OPTIONS "${options};-fno-strict-aliasing")
endfunction()
