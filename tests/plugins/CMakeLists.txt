# Plug-ins for the tests of the command line, which run them on the emulated device.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_compile_options("$<$<COMPILE_LANGUAGE:C>:${warnings}>")
gpubench_add_plugin(unsound NO_RUNTIME unsound.c)
gpubench_add_plugin(routine NO_RUNTIME routine.c)
gpubench_add_plugin(slower NO_RUNTIME routine.c)
target_compile_definitions(slower PRIVATE EXTRA=300)
gpubench_add_plugin(loop NO_RUNTIME ${PROJECT_SOURCE_DIR}/examples/plugins/loop.c)
gpubench_add_plugin(slab NO_RUNTIME ${PROJECT_SOURCE_DIR}/examples/plugins/slab.c)

# The CUDA headers, for the plug-ins that tests write and compile themselves.
file(GENERATE OUTPUT cuda-include CONTENT "$<JOIN:${CUDAToolkit_INCLUDE_DIRS},\n>\n")
