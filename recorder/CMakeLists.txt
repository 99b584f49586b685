# The recorder is loaded into other programs, so it needs nothing but libc and exports only its two
# entry points. It stays loaded, since CUPTI and NVTX keep pointers into it.
file(GLOB recorder_sources CONFIGURE_DEPENDS *.c)
add_library(recorder MODULE ${recorder_sources})
set_target_properties(recorder PROPERTIES
  OUTPUT_NAME gpubench-recorder C_VISIBILITY_PRESET hidden
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/gpubench)
target_include_directories(recorder PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_definitions(recorder PRIVATE _GNU_SOURCE
  RECORDER_TOOLKIT="${CUDAToolkit_LIBRARY_DIR}/..")
target_compile_options(recorder PRIVATE ${warnings} -O2 -fasynchronous-unwind-tables)
target_link_libraries(recorder PRIVATE CUDA::toolkit pthread ${CMAKE_DL_LIBS})
target_link_options(recorder PRIVATE -static-libgcc LINKER:-z,nodelete LINKER:--exclude-libs,ALL)
install(TARGETS recorder DESTINATION lib/gpubench)
