/* What the parts of the config reader share: reading an item, and errors that name its place. */
#pragma once

#include "plan/keyword.h"
#include "plan/suite.h"

#include <cJSON.h>

struct reader {
    const cJSON *root;
    struct error *error;
};

/* Both put the item's place in front of the error, and return false. */
bool reader_locate(const struct reader *reader, const cJSON *item);
PRINTF_LIKE(3)
bool reader_reject(const struct reader *reader, const cJSON *item, const char *format, ...);

/* Sets `members[i]`, null at first, to the member with the i-th key. Refuses other keys. */
bool reader_members(const struct reader *reader, const cJSON *object, struct keywords keys,
                    const cJSON **members);

bool reader_keyword(const struct reader *reader, const cJSON *item, struct keywords keywords,
                    const char *what, size_t *index);
bool reader_value(const struct reader *reader, const cJSON *item, const struct param *param,
                  int64_t *number);

/* Where a list may stand, so may a single item. These two visit either:
 *     for (const cJSON *item = reader_first(items); item; item = reader_next(items, item)) */
static inline const cJSON *reader_first(const cJSON *items)
{
    return items && cJSON_IsArray(items) ? items->child : items;
}

static inline const cJSON *reader_next(const cJSON *items, const cJSON *item)
{
    return item == items ? NULL : item->next;
}
