#include "base/group_by.h"

#include "base/memory.h"
#include "base/text.h"

#include <stdarg.h>
#include <stdlib.h>

static void add_item(struct group *group, size_t item)
{
    group->items = memory_extend(group->items, group->count, sizeof *group->items);
    group->items[group->count++] = item;
}

void group_by_add(struct group_by *grouping, size_t item, const char *key_format, ...)
{
    struct group group = {.arrival = grouping->count};
    va_list arguments;
    va_start(arguments, key_format);
    group.key = text_format_list(key_format, arguments);
    va_end(arguments);

    add_item(&group, item);
    grouping->groups = memory_extend(grouping->groups, grouping->count, sizeof *grouping->groups);
    grouping->groups[grouping->count++] = group;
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

static void sort(struct group_by *grouping, int (*order)(const void *, const void *))
{
    if (grouping->count)
        qsort(grouping->groups, grouping->count, sizeof *grouping->groups, order);
}

void group_by_close(struct group_by *grouping)
{
    sort(grouping, by_key);
    size_t kept = 0;
    for (size_t i = 0; i < grouping->count; i++) {
        const struct group group = grouping->groups[i];
        if (kept && text_equal(grouping->groups[kept - 1].key, group.key)) {
            add_item(&grouping->groups[kept - 1], group.items[0]);
            free(group.key);
            free(group.items);
        } else {
            grouping->groups[kept++] = group;
        }
    }
    grouping->count = kept;
    sort(grouping, by_arrival);
}

void group_by_rank(struct group_by *grouping)
{
    sort(grouping, by_size);
}

void group_by_free(struct group_by *grouping)
{
    for (size_t i = 0; i < grouping->count; i++) {
        free(grouping->groups[i].key);
        free(grouping->groups[i].items);
    }
    free(grouping->groups);
    *grouping = (struct group_by){0};
}
