# The small libraries that the program needs: each is the system's, or a pinned release linked in.
# FETCHCONTENT_SOURCE_DIR_<NAME> names a copy of its sources to use in place of either.
include(CheckSymbolExists)
include(FetchContent)

# Defines gpubench::NAME from a library of one source file, STEM.c. The system's copy serves if it
# has the function NEEDS.
function(small_library name)
  cmake_parse_arguments(PARSE_ARGV 1 its "" "STEM;NEEDS;REPOSITORY;COMMIT;LICENCE" "")
  string(TOUPPER ${name} upper)
  add_library(gpubench::${name} INTERFACE IMPORTED)

  find_path(${upper}_INCLUDE_DIR ${its_STEM}.h PATH_SUFFIXES ${name})
  find_library(${upper}_LIBRARY ${name})
  if(${upper}_INCLUDE_DIR AND ${upper}_LIBRARY AND NOT FETCHCONTENT_SOURCE_DIR_${upper})
    set(CMAKE_REQUIRED_INCLUDES ${${upper}_INCLUDE_DIR})
    set(CMAKE_REQUIRED_LIBRARIES ${${upper}_LIBRARY})
    check_symbol_exists(${its_NEEDS} ${its_STEM}.h ${upper}_IS_RECENT)
    if(${upper}_IS_RECENT)
      target_include_directories(gpubench::${name} INTERFACE ${${upper}_INCLUDE_DIR})
      target_link_libraries(gpubench::${name} INTERFACE ${${upper}_LIBRARY})
      return()
    endif()
  endif()

  if(NOT FETCHCONTENT_SOURCE_DIR_${upper})
    message(STATUS "No ${its_STEM} with ${its_NEEDS} on this system: fetching it. "
                   "Offline, pass -DFETCHCONTENT_SOURCE_DIR_${upper}=<its sources>")
  endif()
  FetchContent_Declare(${name} GIT_REPOSITORY ${its_REPOSITORY} GIT_TAG ${its_COMMIT}
    UPDATE_DISCONNECTED ON
    SOURCE_SUBDIR none) # its own build would add its tests and install rules to ours
  FetchContent_MakeAvailable(${name})

  add_library(${name} STATIC ${${name}_SOURCE_DIR}/${its_STEM}.c)
  target_include_directories(gpubench::${name} INTERFACE ${${name}_SOURCE_DIR})
  target_link_libraries(gpubench::${name} INTERFACE ${name})
  install(FILES ${${name}_SOURCE_DIR}/${its_LICENCE} TYPE DOC RENAME LICENSE.${its_STEM})
endfunction()

small_library(cjson STEM cJSON LICENCE LICENSE
  NEEDS cJSON_GetNumberValue # since 1.7.13
  REPOSITORY https://github.com/DaveGamble/cJSON.git
  COMMIT c859b25da02955fef659d658b8f324b5cde87be3) # v1.7.19
small_library(utf8proc STEM utf8proc LICENCE LICENSE.md
  NEEDS utf8proc_charwidth
  REPOSITORY https://github.com/JuliaStrings/utf8proc.git
  COMMIT 34db3f7954e9298e89f42641ac78e0450f80a70d) # v2.9.0
