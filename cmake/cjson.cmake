# Defines gpubench::cjson: the system's cJSON, or a pinned release linked into the program.
# FETCHCONTENT_SOURCE_DIR_CJSON names a copy of its sources to use in place of either.
add_library(gpubench::cjson INTERFACE IMPORTED)

find_path(CJSON_INCLUDE_DIR cJSON.h PATH_SUFFIXES cjson)
find_library(CJSON_LIBRARY cjson)
if(CJSON_INCLUDE_DIR AND CJSON_LIBRARY AND NOT FETCHCONTENT_SOURCE_DIR_CJSON)
  target_include_directories(gpubench::cjson INTERFACE ${CJSON_INCLUDE_DIR})
  target_link_libraries(gpubench::cjson INTERFACE ${CJSON_LIBRARY})
  return()
endif()

if(NOT FETCHCONTENT_SOURCE_DIR_CJSON)
  message(STATUS "No cJSON on this system: fetching it. "
                 "Offline, pass -DFETCHCONTENT_SOURCE_DIR_CJSON=<its sources>")
endif()
include(FetchContent)
FetchContent_Declare(cjson
  GIT_REPOSITORY https://github.com/DaveGamble/cJSON.git
  GIT_TAG c859b25da02955fef659d658b8f324b5cde87be3 # v1.7.19
  UPDATE_DISCONNECTED ON
  SOURCE_SUBDIR none) # its own build would add its tests and install rules to ours
FetchContent_MakeAvailable(cjson)

add_library(cjson STATIC ${cjson_SOURCE_DIR}/cJSON.c)
target_include_directories(gpubench::cjson INTERFACE ${cjson_SOURCE_DIR})
target_link_libraries(gpubench::cjson INTERFACE cjson)
install(FILES ${cjson_SOURCE_DIR}/LICENSE TYPE DOC RENAME LICENSE.cJSON)
