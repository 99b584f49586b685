# Defines gpubench::cjson.
find_path(CJSON_INCLUDE_DIR cJSON.h PATH_SUFFIXES cjson REQUIRED)
find_library(CJSON_LIBRARY cjson REQUIRED)
add_library(gpubench::cjson INTERFACE IMPORTED)
target_include_directories(gpubench::cjson INTERFACE ${CJSON_INCLUDE_DIR})
target_link_libraries(gpubench::cjson INTERFACE ${CJSON_LIBRARY})
