#include "ranges.h"

#include <string.h>

/* How many start at the address or before it. It does not branch, since lists jump about. */
static size_t count_up_to(const struct ranges *ranges, uintptr_t address)
{
    if (!ranges->count)
        return 0;
    size_t first = 0;
    for (size_t rest = ranges->count; rest > 1; rest -= rest / 2)
        first += ranges->sorted[first + rest / 2].start <= address ? rest / 2 : 0;
    return first + (ranges->sorted[first].start <= address);
}

bool gcp_ranges_find(struct ranges *ranges, uintptr_t start, size_t bytes)
{
    const size_t before = count_up_to(ranges, start);
    if (!before || !range_holds(&ranges->sorted[before - 1], start, bytes))
        return false;
    ranges->recent = ranges->sorted[before - 1];
    return true;
}

static bool join(struct range *range, const struct range *other)
{
    if (other->allocation != range->allocation || other->end < range->start ||
        other->start > range->end)
        return false;
    range->start = size_min(range->start, other->start);
    range->end = size_max(range->end, other->end);
    return true;
}

void gcp_ranges_add(struct ranges *ranges, struct range range)
{
    struct range *sorted = ranges->sorted;
    size_t first = count_up_to(ranges, range.start), end = first;
    while (first > 0 && join(&range, &sorted[first - 1]))
        first--;
    while (end < ranges->count && join(&range, &sorted[end]))
        end++;
    ranges->recent = range;
    if (first == end && ranges->count == MOST_RANGES)
        return;
    memmove(&sorted[first + 1], &sorted[end], (ranges->count - end) * sizeof *sorted);
    sorted[first] = range;
    ranges->count += 1 - (end - first);
}
