#include "trace/numbering.h"

#include "base/memory.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

struct numbered {
    const void *key;
    uint32_t bytes, number;
};

static int compare_keys(const void *a, const void *b)
{
    const struct numbered *left = a, *right = b;
    return left->bytes == right->bytes  ? memcmp(left->key, right->key, left->bytes)
           : left->bytes < right->bytes ? -1
                                        : 1;
}

uint32_t numbering_find(const struct numbering *numbering, const void *key, size_t bytes)
{
    struct numbered *const *found =
        tfind(&(struct numbered){key, (uint32_t)bytes}, &numbering->tree, compare_keys);
    return found ? (*found)->number : 0;
}

uint32_t numbering_add(struct numbering *numbering, const void *key, size_t bytes)
{
    const uint32_t number = numbering_find(numbering, key, bytes);
    if (number)
        return number;
    struct numbered *entry = memory_new(1, sizeof *entry + bytes + 1);
    *entry =
        (struct numbered){memcpy(entry + 1, key, bytes), (uint32_t)bytes, numbering->count + 1};
    memory_require(tsearch(entry, &numbering->tree, compare_keys));
    numbering->entries =
        memory_extend(numbering->entries, numbering->count, sizeof(struct numbered *));
    numbering->entries[numbering->count] = entry;
    return ++numbering->count;
}

void *numbering_item(struct numbering *numbering, void *array_address, size_t item_bytes,
                     const void *key, size_t key_bytes)
{
    const uint32_t count = numbering->count, number = numbering_add(numbering, key, key_bytes);
    char *items;
    memcpy(&items, array_address, sizeof items);
    if (number > count) {
        items = memory_extend(items, count, item_bytes);
        memcpy(array_address, &items, sizeof items);
    }
    return items + (number - 1) * item_bytes;
}

const void *numbering_key(const struct numbering *numbering, uint32_t number)
{
    return numbering->entries[number - 1]->key;
}

void numbering_free(struct numbering *numbering)
{
    tdestroy(numbering->tree, free);
    free(numbering->entries);
    *numbering = (struct numbering){0};
}
