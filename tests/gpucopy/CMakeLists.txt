# The library's tests. Each runs on the emulated device, and those that can also on a GPU.
add_library(harness-emulated STATIC harness.c)
target_emulated_kernels(harness-emulated ${CMAKE_CURRENT_SOURCE_DIR}/user_kernels.cu)
target_include_directories(harness-emulated PRIVATE ${gpucopy_SOURCE_DIR}/kernels)
target_compile_definitions(harness-emulated PUBLIC EMULATED)
target_link_libraries(harness-emulated PUBLIC settings gpucopy-emulated)
add_tests(gpucopy_ test_*.c harness-emulated emulator)
target_include_directories(gpucopy_test_plans PRIVATE ${gpucopy_SOURCE_DIR}/kernels)
target_link_libraries(gpucopy_test_plans PRIVATE ${CMOCKA_LIBRARY})
foreach(function malloc calloc aligned_alloc pthread_create)
  target_link_options(gpucopy_test_failures PRIVATE LINKER:--wrap=${function})
endforeach()

# The C sources under ThreadSanitizer. It leaves a program less address space, and cannot follow the
# stacks that the emulated kernels switch between.
file(GLOB emulator_sources CONFIGURE_DEPENDS ../emulator/*.cpp)
add_library(harness-for-races OBJECT harness.c without_asan.c
            ${gpucopy_sources} ${gpucopy_kernels} ${emulator_sources})
set_source_files_properties(${gpucopy_kernels} PROPERTIES LANGUAGE CXX
                            COMPILE_OPTIONS "-fno-strict-aliasing;-Wno-unknown-pragmas")
target_include_directories(harness-for-races PUBLIC
                           ../emulator ${gpucopy_SOURCE_DIR}/include ${gpucopy_SOURCE_DIR}/kernels)
target_compile_definitions(harness-for-races PUBLIC EMULATED EMULATOR_ZONE_GIB=8)
target_compile_options(harness-for-races PUBLIC -O1 -g1 $<$<COMPILE_LANGUAGE:C>:-fsanitize=thread>
                       $<$<C_COMPILER_ID:Clang>:-Wno-pass-failed>)
target_link_options(harness-for-races PUBLIC -fsanitize=thread)
target_link_libraries(harness-for-races PUBLIC settings)
add_executable(gpucopy_test_races test_order.c)
target_link_libraries(gpucopy_test_races PRIVATE harness-for-races)
add_test(NAME gpucopy_test_races COMMAND gpucopy_test_races handles_on_their_own_threads)

# A file has one language in a folder, so nvcc is given a copy.
configure_file(user_kernels.cu gpu_user_kernels.cu COPYONLY)
add_library(harness STATIC harness.c ${CMAKE_CURRENT_BINARY_DIR}/gpu_user_kernels.cu)
target_include_directories(harness PRIVATE ${gpucopy_SOURCE_DIR}/kernels)
target_link_libraries(harness PUBLIC settings gpucopy::static)
foreach(name bytes differential edges graphs guest neighbours order two_hops)
  add_executable(gpu_gpucopy_test_${name} test_${name}.c)
  target_link_libraries(gpu_gpucopy_test_${name} PRIVATE harness)
  add_test(NAME gpu_gpucopy_test_${name} COMMAND gpu_gpucopy_test_${name})
  set_tests_properties(gpu_gpucopy_test_${name} PROPERTIES SKIP_RETURN_CODE 77 RUN_SERIAL ON)
endforeach()

# The examples. For the emulated device, each <<<>>> is rewritten as a call.
set(folder ${PROJECT_SOURCE_DIR}/examples/gpucopy)
file(GLOB examples CONFIGURE_DEPENDS ${folder}/*.c ${folder}/*.cu)
foreach(source IN LISTS examples)
  cmake_path(GET source STEM name)
  add_executable(gpu_example_${name} ${source})
  target_link_libraries(gpu_example_${name} PRIVATE settings gpucopy::static)

  add_executable(example_${name})
  if(source MATCHES "\\.cu$")
    set(rewritten ${CMAKE_CURRENT_BINARY_DIR}/${name}.cu)
    add_custom_command(OUTPUT ${rewritten} DEPENDS ${source} launches.sed VERBATIM COMMAND
                       sed -E -f ${CMAKE_CURRENT_SOURCE_DIR}/launches.sed ${source} > ${rewritten})
    target_emulated_kernels(example_${name} ${rewritten})
  else()
    target_sources(example_${name} PRIVATE ${source})
  endif()
  target_include_directories(example_${name} PRIVATE ${folder})
  target_link_libraries(example_${name} PRIVATE settings gpucopy-emulated emulator)
  add_test(NAME example_${name} COMMAND example_${name})
endforeach()
