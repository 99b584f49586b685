#include "result/shape.h"

#include "base/json.h"

#include <math.h>

static bool all_text(const cJSON *container)
{
    const cJSON *item;
    cJSON_ArrayForEach (item, container)
        if (!cJSON_IsString(item))
            return false;
    return true;
}

bool shape_check(const cJSON *value, enum shape shape, struct error *error)
{
    /* A footprint that does not fit in 64 bits is recorded as 2^64. */
    const bool number = cJSON_IsNumber(value) && fabs(value->valuedouble) < 0x1p65;
    switch (shape) {
    case SHAPE_TEXT:
        return cJSON_IsString(value) || error_set(error, "must be text");
    case SHAPE_FLAG:
        return cJSON_IsBool(value) || error_set(error, "must be true or false");
    case SHAPE_NUMBER:
        return number || error_set(error, "must be a number of at most 64 bits");
    case SHAPE_AMOUNT:
        return (number && value->valuedouble >= 0) ||
               error_set(error, "must be a number from 0 to 2^64");
    case SHAPE_OBJECT:
        return cJSON_IsObject(value) || error_set(error, "must be an object");
    case SHAPE_LIST:
        return cJSON_IsArray(value) || error_set(error, "must be a list");
    case SHAPE_TEXTS:
        return (cJSON_IsArray(value) && all_text(value)) ||
               error_set(error, "must be a list of texts");
    case SHAPE_LABELS:
        break;
    }
    return (cJSON_IsObject(value) && all_text(value)) ||
           error_set(error, "must be an object of texts");
}

bool shape_check_members(const cJSON *object, const struct member *members, struct error *error)
{
    if (!shape_check(object, SHAPE_OBJECT, error))
        return false;
    for (const struct member *member = members; member->key; member++) {
        const cJSON *value = json_member(object, member->key);
        if (!value && member->required)
            return error_set(error, "\"%s\" is missing", member->key);
        const bool given = value && (member->required || !cJSON_IsNull(value));
        if (given && !shape_check(value, member->shape, error))
            return error_locate(error, "%s", member->key);
    }
    return true;
}
