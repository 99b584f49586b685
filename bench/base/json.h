/* JSON read strictly. cJSON alone accepts repeated keys, text after the end, NULs, invalid UTF-8
 * and infinite numbers in silence; these functions refuse them and name the place. */
#pragma once

#include "base/error.h"

#include <cJSON.h>
#include <stddef.h>

/* Lists and objects inside one another. */
enum { JSON_MAX_DEPTH = 64 };

/* Also takes a byte-order mark, comments and trailing commas. `text` has a NUL at `length` and is
 * overwritten. Null on failure, with "line L, column C: cause" or a key path in the error. */
cJSON *json_parse(char *text, size_t length, struct error *error);

/* The same for a file, or "-"; the error starts with the file's name. */
cJSON *json_read(const char *path, size_t limit_bytes, struct error *error);

/* A value takes about 100 bytes once parsed, so a limit on a file's size is none on memory. This
 * limit on keys and values is checked before any is built, and several texts can share it. */
struct json_budget {
    size_t limit, used;
};
cJSON *json_parse_within(char *text, size_t length, struct json_budget *budget,
                         struct error *error);

/* Puts the key path of `item`, such as "benchmarks[0].params", in front of the error. `root` is
 * what one of the functions above returned. Returns false. */
bool json_locate(struct error *error, const cJSON *root, const cJSON *item);

/* An object's member by its exact name, or null. `object` may be null. */
static inline cJSON *json_member(const cJSON *object, const char *name)
{
    return cJSON_GetObjectItemCaseSensitive(object, name);
}
