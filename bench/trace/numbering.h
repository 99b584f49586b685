/* Gives each distinct key a number, from 1 up, in the order that they first come. Start from {0}.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct numbering {
    void *tree;
    struct numbered **entries;
    uint32_t count;
};

/* Keys are compared as bytes, so a struct must have no padding. */
uint32_t numbering_add(struct numbering *numbering, const void *key, size_t bytes);

/* The item for a key in an array that has one for each number, and that only this has grown. A new
 * key's is zeroed. */
#define NUMBERING_ITEM(numbering, array, key)                                                      \
    ((__typeof__(array))numbering_item(numbering, &(array), sizeof *(array), &(key), sizeof(key)))
void *numbering_item(struct numbering *numbering, void *array_address, size_t item_bytes,
                     const void *key, size_t key_bytes);

/* 0 if it has not been added. */
uint32_t numbering_find(const struct numbering *numbering, const void *key, size_t bytes);

/* The numbering's own copy, with a NUL after it. */
const void *numbering_key(const struct numbering *numbering, uint32_t number);

void numbering_free(struct numbering *numbering);
