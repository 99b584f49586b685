# Unless told otherwise, compile for every GPU that the toolkit supports.
if(DEFINED CMAKE_CUDA_ARCHITECTURES OR DEFINED ENV{CUDAARCHS})
  return()
endif()

if(CMAKE_VERSION VERSION_GREATER_EQUAL 3.23)
  set(CMAKE_CUDA_ARCHITECTURES all-major CACHE STRING "GPU generations to compile for")
else()
  # Older CMake does not know the word, but nvcc does.
  set(CMAKE_CUDA_ARCHITECTURES OFF)
  add_compile_options($<$<COMPILE_LANGUAGE:CUDA>:-arch=all-major>)
endif()
