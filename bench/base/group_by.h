/* Gathers numbered items that share a key, in n log n time. Start from {0}, add every item, then
 * call group_by_close and read the groups. */
#pragma once

#include "base/error.h"

#include <stddef.h>

struct group {
    char *key;
    size_t *items; /* in the order they were added */
    size_t count;
    size_t arrival; /* how many items were added before its first */
};

struct group_by {
    struct group *groups; /* once closed, in the order that their keys first came */
    size_t count;
};

PRINTF_LIKE(3)
void group_by_add(struct group_by *grouping, size_t item, const char *key_format, ...);
void group_by_close(struct group_by *grouping);

/* Puts the largest groups of a closed grouping first. */
void group_by_rank(struct group_by *grouping);

void group_by_free(struct group_by *grouping);
