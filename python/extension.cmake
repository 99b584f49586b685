# How the extension is compiled, for the package and for the tests.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)

execute_process(
  COMMAND ${Python_EXECUTABLE} -c
    "import sysconfig; print(sysconfig.get_config_var('Py_GIL_DISABLED') or 0)"
  OUTPUT_VARIABLE free_threaded OUTPUT_STRIP_TRAILING_WHITESPACE)
if(free_threaded)
  message(FATAL_ERROR "gpucopy cannot be built for a free-threaded Python: it relies on the GIL and "
                      "on the stable ABI. Use a standard build of Python 3.10 or later.")
endif()

execute_process(
  COMMAND ${Python_EXECUTABLE} -c
    "from importlib.util import find_spec; print(*find_spec('tvm_ffi').submodule_search_locations)"
  OUTPUT_VARIABLE tvm_ffi OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_path(DLPACK_INCLUDE_DIR dlpack/dlpack.h HINTS ${tvm_ffi}/include NO_CACHE REQUIRED)

# Python's stable ABI, so that one build serves 3.10 and every later version.
function(add_extension target)
  file(GLOB sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/native/*.c)
  Python_add_library(${target} MODULE ${sources})
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME _native SUFFIX .abi3.so C_STANDARD 11 C_VISIBILITY_PRESET hidden)
  target_compile_definitions(${target} PRIVATE Py_LIMITED_API=0x030A0000 PY_SSIZE_T_CLEAN)
  target_link_libraries(${target} PRIVATE ${CMAKE_DL_LIBS})
  target_include_directories(${target} SYSTEM PRIVATE ${DLPACK_INCLUDE_DIR})
endfunction()
