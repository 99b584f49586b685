# One of the places where the recorder looks for CUPTI: the toolkit's, or the one that the scripts
# fetched. CUPTI is not needed to build it.
file(GLOB fetched_cupti ${PROJECT_SOURCE_DIR}/.toolkit/cupti/targets/*)
set(cupti_roots ${CUDAToolkit_LIBRARY_DIR}/.. ${CUDAToolkit_BIN_DIR}/../extras/CUPTI ${fetched_cupti})
find_path(cupti_folder libcupti.so.${CUDAToolkit_VERSION_MAJOR} HINTS ${cupti_roots}
          PATH_SUFFIXES lib64 lib NO_DEFAULT_PATH NO_CACHE)
if(NOT cupti_folder)
  set(cupti_folder "")
endif()

# The recorder is loaded into other programs, so it needs nothing but libc and exports only its two
# entry points. It stays loaded, since CUPTI and NVTX keep pointers into it.
file(GLOB recorder_sources CONFIGURE_DEPENDS *.c)
add_library(recorder MODULE ${recorder_sources})
set_target_properties(recorder PROPERTIES
  OUTPUT_NAME gpubench-recorder C_VISIBILITY_PRESET hidden
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/gpubench)
target_include_directories(recorder PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_definitions(recorder PRIVATE _GNU_SOURCE RECORDER_CUPTI_DIR="${cupti_folder}")
target_compile_options(recorder PRIVATE ${warnings} -O2 -fasynchronous-unwind-tables)
target_link_libraries(recorder PRIVATE CUDA::toolkit pthread ${CMAKE_DL_LIBS})
target_link_options(recorder PRIVATE -static-libgcc LINKER:-z,nodelete LINKER:--exclude-libs,ALL)
install(TARGETS recorder DESTINATION lib/gpubench)
