/* Gathers numbered items that share a key, in n log n time. Start from {0}, add every item, then
 * call tally_close and read the groups. */
#pragma once

#include "base/error.h"

#include <stddef.h>

struct group {
    char *key;
    size_t *items; /* in the order they were added */
    size_t count;
    size_t arrival; /* how many items were added before its first */
};

struct tally {
    struct group *groups; /* once closed, in the order that their keys first came */
    size_t count;
};

PRINTF_LIKE(3) void tally_add(struct tally *tally, size_t item, const char *key_format, ...);
void tally_close(struct tally *tally);

/* Puts the largest groups of a closed tally first. */
void tally_rank(struct tally *tally);

void tally_free(struct tally *tally);
