#include "plan/lineup.h"

#include "base/memory.h"

#include <stdlib.h>

bool lineup_has(struct lineup lineup, const struct strategy *strategy)
{
    FOR_EACH (item, lineup.items, lineup.count)
        if (*item == strategy)
            return true;
    return false;
}

bool lineup_equal(struct lineup a, struct lineup b)
{
    bool equal = a.count == b.count;
    for (size_t i = 0; equal && i < a.count; i++)
        equal = a.items[i] == b.items[i];
    return equal;
}

void lineup_add(struct lineup *lineup, const struct strategy *strategy)
{
    if (lineup_has(*lineup, strategy))
        return;
    lineup->items = memory_extend(lineup->items, lineup->count, sizeof *lineup->items);
    size_t place = lineup->count++;
    for (; place > 0 && lineup->items[place - 1] > strategy; place--)
        lineup->items[place] = lineup->items[place - 1];
    lineup->items[place] = strategy;
}

void lineup_add_all(struct lineup *lineup, struct lineup others)
{
    FOR_EACH (item, others.items, others.count)
        lineup_add(lineup, *item);
}

void lineup_free(struct lineup *lineup)
{
    free(lineup->items);
    *lineup = (struct lineup){0};
}
