# The emulated CUPTI, and `emulated-tracing`, which a program links in order to be seen by it.
add_library(cupti-emulated SHARED cupti.cpp)
target_include_directories(cupti-emulated SYSTEM PUBLIC ${CUPTI_INCLUDE_DIR})
target_link_libraries(cupti-emulated PRIVATE settings)

add_library(emulated-tracing STATIC runtime.cpp)
target_compile_options(emulated-tracing PRIVATE -O2 -g0)
set_target_properties(emulated-tracing PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_link_libraries(emulated-tracing PUBLIC cupti-emulated PRIVATE settings)
target_link_options(emulated-tracing INTERFACE LINKER:--export-dynamic-symbol=cuStreamIsCapturing
  LINKER:--export-dynamic-symbol=cuDeviceGet*
  LINKER:--wrap=_ZN8emulator12queue_launchERKNS_6LaunchEP11CUstream_st
  LINKER:--wrap=cudaDeviceSynchronize)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS runtime.cpp)
file(STRINGS runtime.cpp wrapped REGEX "^WRAP\\(")
string(REGEX MATCHALL "WRAP\\([A-Za-z0-9]+" wrapped "${wrapped}")
list(TRANSFORM wrapped REPLACE "WRAP\\(" "LINKER:--wrap=")
target_link_options(emulated-tracing INTERFACE ${wrapped})
