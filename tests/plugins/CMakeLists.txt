# Plug-ins for the tests of the command line, which run them on the emulated device.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_compile_options("$<$<COMPILE_LANGUAGE:C>:${warnings}>")
gpubench_add_plugin(unsound NO_RUNTIME unsound.c)
gpubench_add_plugin(routine NO_RUNTIME routine.c)
gpubench_add_plugin(slower NO_RUNTIME routine.c)
target_compile_definitions(slower PRIVATE EXTRA=300)
gpubench_add_plugin(loop NO_RUNTIME ${PROJECT_SOURCE_DIR}/examples/plugins/loop.c)
gpubench_add_plugin(slab NO_RUNTIME ${PROJECT_SOURCE_DIR}/examples/plugins/slab.c)
gpubench_add_plugin(tasks NO_RUNTIME tasks.c)
gpubench_add_plugin(tasks-deleted NO_RUNTIME tasks.c)
target_compile_definitions(tasks-deleted PRIVATE DELETED)

# One whose kernels are compiled for the host.
function(add_emulated_plugin name source)
  gpubench_add_plugin(${name} NO_RUNTIME)
  target_emulated_kernels(${name} ${source})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
endfunction()
add_emulated_plugin(kernels kernels.cu)
add_emulated_plugin(kernels-changed kernels.cu)
target_compile_definitions(kernels-changed PRIVATE CHANGED)

set(launches ${PROJECT_SOURCE_DIR}/tests/gpucopy/launches.sed)
foreach(name jacobi gemv stage)
  set(source ${PROJECT_SOURCE_DIR}/examples/plugins/${name}.cu)
  set(rewritten ${CMAKE_CURRENT_BINARY_DIR}/${name}.cu)
  add_custom_command(OUTPUT ${rewritten} DEPENDS ${source} ${launches} VERBATIM COMMAND
    sed -E -f ${launches} -e "s/ launch\\(/ launch_together(/" ${source} > ${rewritten})
  add_emulated_plugin(${name} ${rewritten})
endforeach()

# The CUDA headers, for the plug-ins that tests write and compile themselves.
file(GENERATE OUTPUT cuda-include CONTENT "$<JOIN:${CUDAToolkit_INCLUDE_DIRS},\n>\n")
