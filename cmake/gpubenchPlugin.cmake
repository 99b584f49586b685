# gpubench_add_plugin(NAME [NO_RUNTIME] SOURCE...) builds NAME.so for `gpubench --plugin`.
#
# It shows no symbol but the plug-in's own, even of the static libraries that it is linked to, so
# that two builds of it can be loaded together. NO_RUNTIME leaves the CUDA runtime unlinked: such a
# plug-in launches no kernel of its own, and runs in gpubench-emulated too.
function(gpubench_add_plugin name)
  cmake_parse_arguments(PARSE_ARGV 1 its NO_RUNTIME "" "")
  add_library(${name} MODULE ${its_UNPARSED_ARGUMENTS})
  set_target_properties(${name} PROPERTIES PREFIX "" CUDA_RUNTIME_LIBRARY None)
  target_link_libraries(${name} PRIVATE gpubench::plugin CUDA::toolkit)
  target_link_options(${name} PRIVATE
    "$<HOST_LINK:LINKER:--version-script=${CMAKE_CURRENT_FUNCTION_LIST_DIR}/plugin.map>")
  if(NOT its_NO_RUNTIME)
    target_link_libraries(${name} PRIVATE CUDA::cudart_static)
  endif()
endfunction()
