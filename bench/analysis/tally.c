#include "analysis/tally.h"

#include "base/memory.h"
#include "base/text.h"

#include <stdarg.h>
#include <stdlib.h>

static void add_item(struct group *group, size_t item)
{
    group->items = memory_extend(group->items, group->count, sizeof *group->items);
    group->items[group->count++] = item;
}

void tally_add(struct tally *tally, size_t item, const char *key_format, ...)
{
    struct group group = {.arrival = tally->count};
    va_list arguments;
    va_start(arguments, key_format);
    group.key = text_format_list(key_format, arguments);
    va_end(arguments);

    add_item(&group, item);
    tally->groups = memory_extend(tally->groups, tally->count, sizeof *tally->groups);
    tally->groups[tally->count++] = group;
}

static int by_arrival(const void *first, const void *second)
{
    const struct group *a = first, *b = second;
    return (a->arrival > b->arrival) - (a->arrival < b->arrival);
}

static int by_key(const void *first, const void *second)
{
    const struct group *a = first, *b = second;
    const int order = strcmp(a->key, b->key);
    return order ? order : by_arrival(a, b);
}

static int by_size(const void *first, const void *second)
{
    const struct group *a = first, *b = second;
    return a->count == b->count ? by_arrival(a, b) : a->count < b->count ? 1 : -1;
}

static void sort(struct tally *tally, int (*order)(const void *, const void *))
{
    if (tally->count)
        qsort(tally->groups, tally->count, sizeof *tally->groups, order);
}

void tally_close(struct tally *tally)
{
    sort(tally, by_key);
    size_t kept = 0;
    for (size_t i = 0; i < tally->count; i++) {
        const struct group group = tally->groups[i];
        if (kept && text_equal(tally->groups[kept - 1].key, group.key)) {
            add_item(&tally->groups[kept - 1], group.items[0]);
            free(group.key);
            free(group.items);
        } else {
            tally->groups[kept++] = group;
        }
    }
    tally->count = kept;
    sort(tally, by_arrival);
}

void tally_rank(struct tally *tally)
{
    sort(tally, by_size);
}

void tally_free(struct tally *tally)
{
    for (size_t i = 0; i < tally->count; i++) {
        free(tally->groups[i].key);
        free(tally->groups[i].items);
    }
    free(tally->groups);
    *tally = (struct tally){0};
}
