/* The types that the members of a result file's objects must have, as tables. */
#pragma once

#include "base/error.h"

#include <cJSON.h>

enum shape {
    SHAPE_TEXT,
    SHAPE_FLAG,
    SHAPE_NUMBER, /* small enough that sums and products stay finite */
    SHAPE_AMOUNT, /* such a number, and not negative */
    SHAPE_OBJECT,
    SHAPE_LIST,
    SHAPE_TEXTS,  /* a list of texts */
    SHAPE_LABELS, /* an object of texts */
};

/* A table of these ends with a row whose key is null. */
struct member {
    const char *key;
    enum shape shape;
    bool required; /* otherwise it may be missing or null */
};

bool shape_check(const cJSON *value, enum shape shape, struct error *error);

/* Checks that `object` is one, and the members that the table names. Others are left alone. */
bool shape_check_members(const cJSON *object, const struct member *members, struct error *error);
