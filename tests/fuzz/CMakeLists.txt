# scripts/fuzz links these with libFuzzer. Compiling them here keeps them current and linted.
file(GLOB fuzz_sources CONFIGURE_DEPENDS *.c)
add_library(fuzz-targets OBJECT ${fuzz_sources})
target_link_libraries(fuzz-targets PRIVATE settings)
