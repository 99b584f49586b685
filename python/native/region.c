#include "region.h"

static size_t common_divisor(size_t a, size_t b)
{
    while (b) {
        const size_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

struct repetition region_repetition(struct region region, bool by_slices, size_t period)
{
    period = common_divisor(period, region.depth > 1 ? region.slice_pitch : 0);
    if (by_slices && region.depth > 1)
        return (struct repetition){period, (region.height - 1) * region.pitch + region.width};
    return (struct repetition){common_divisor(period, region.height > 1 ? region.pitch : 0),
                               region.width};
}

/* Two regions share a byte if the distance from the first's start to the second's last byte can be
 * covered by steps along the axes of both. */
struct walk {
    struct stride {
        size_t bytes, most;
    } strides[4]; /* the longest first */
    int count;
    size_t slack; /* single bytes, within the two rows */
    size_t tries_left;
};

static void add_stride(struct walk *walk, size_t bytes, size_t length)
{
    int place = 0;
    while (place < walk->count && walk->strides[place].bytes > bytes)
        place++;
    if (length == 1)
        return;
    if (place == walk->count || walk->strides[place].bytes != bytes) {
        for (int i = walk->count++; i > place; i--)
            walk->strides[i] = walk->strides[i - 1];
        walk->strides[place] = (struct stride){bytes};
    }
    walk->strides[place].most += length - 1;
}

// NOLINTNEXTLINE(misc-no-recursion): once for each of four strides
static bool can_cover(struct walk *walk, int first, size_t distance)
{
    if (first == walk->count)
        return distance <= walk->slack;
    const struct stride stride = walk->strides[first];
    size_t reach = walk->slack, period = stride.bytes; /* of the shorter strides; of all */
    for (int i = first + 1; i < walk->count; i++) {
        reach += walk->strides[i].bytes * walk->strides[i].most;
        period = common_divisor(period, walk->strides[i].bytes);
    }
    if (distance % period > walk->slack)
        return false;

    size_t steps = distance > reach ? (distance - reach - 1) / stride.bytes + 1 : 0;
    for (; steps <= stride.most && steps * stride.bytes <= distance; steps++)
        if (!--walk->tries_left || can_cover(walk, first + 1, distance - steps * stride.bytes))
            return true;
    return false;
}

bool regions_overlap(struct region a, struct region b)
{
    const struct memory_range bounds = region_bounds(b);
    if (!ranges_meet(region_bounds(a), bounds))
        return false;
    struct walk walk = {.slack = a.width + b.width - 2, .tries_left = 1 << 24};
    add_stride(&walk, a.pitch, a.height);
    add_stride(&walk, a.slice_pitch, a.depth);
    add_stride(&walk, b.pitch, b.height);
    add_stride(&walk, b.slice_pitch, b.depth);
    return can_cover(&walk, 0, bounds.start + bounds.bytes - 1 - a.start);
}
