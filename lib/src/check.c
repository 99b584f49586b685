#include "check.h"

#include <stdio.h>

enum { PIECES_A_BLOCK = 32 };

/* The driver takes addresses for device memory in whole, aligned parts of this size. Pageable
 * memory has no known extent, but one byte of it shows that its part holds no device memory. */
static const size_t granule_bytes = 2 * MIB;

static const char *const memory_names[] = {
    [GPUCOPY_PAGEABLE] = "pageable", [GPUCOPY_PINNED] = "pinned", [GPUCOPY_DEVICE] = "device"};

struct request {
    uintptr_t start;
    size_t bytes;
    enum gpucopy_memory expected;
    bool written;
    bool in_parts; /* host memory may go on beyond the part that is registered at its start */
    const char *name, *item;
    size_t number;
};

/* ---- What the call knows already ---- */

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

static bool range_holds(const struct range *range, uintptr_t start, size_t bytes)
{
    return start >= range->start && start < range->end && bytes <= range->end - start;
}

/* Whether one range holds all of the bytes. That becomes the recent one. */
static bool is_known(struct ranges *ranges, uintptr_t start, size_t bytes)
{
    if (range_holds(&ranges->recent, start, bytes))
        return true;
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

/* It becomes the recent one, and is kept beyond that if there is room. */
static void remember(struct ranges *ranges, struct range range)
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

/* ---- Asking CUDA ---- */

static cudaError_t refuse(struct call *call, const struct request *request, const char *fault)
{
    if (!request->item)
        return MISTAKE(call, "`%s` %s", request->name, fault);
    return MISTAKE(call, "%s %zu: `%s` %s", request->item, request->number, request->name, fault);
}

static cudaError_t check_kind(struct call *call, const struct request *request,
                              const struct allocation *found)
{
    const enum gpucopy_memory expected = request->expected;
    char fault[96];
    if (found->memory == GPUCOPY_PAGEABLE && found->end)
        return refuse(call, request, "is at an address that is reserved, but not mapped");
    if (expected == GPUCOPY_PAGEABLE ? found->memory == GPUCOPY_DEVICE
                                     : found->memory != expected) {
        snprintf(fault, sizeof fault, "is %s memory, but the call says %s",
                 memory_names[found->memory], memory_names[expected]);
        return refuse(call, request, fault);
    }
    if (expected == GPUCOPY_PAGEABLE)
        return cudaSuccess;

    if (found->device >= 0 && found->device != call->copier->device) {
        snprintf(fault, sizeof fault, "is memory of device %d, but the handle serves device %d",
                 found->device, call->copier->device);
        return refuse(call, request, fault);
    }
    if (expected == GPUCOPY_DEVICE && !found->reachable)
        return refuse(call, request, "is mapped without access for the device");
    if (request->written && found->read_only)
        return refuse(call, request, "is mapped read-only");
    if (!found->reachable && call->facts.options->method == GPUCOPY_KERNEL)
        return UNSUPPORTED(call,
                           "a kernel cannot access this pinned memory through its host address");
    call->facts.unreachable |= !found->reachable;
    call->may_write_host |= request->written && found->device < 0;
    return cudaSuccess;
}

/* The bytes around the address that CUDA's answer holds for. */
static struct range extent_of(const struct call *call, const struct allocation *found)
{
    if (call->facts.options->in_bounds)
        return (struct range){found->mapping_start, found->mapping_end};
    return (struct range){size_max(found->start, found->mapping_start),
                          size_min(found->end, found->mapping_end), found->start};
}

/* Extends `sound`, one mapping at a time, until it holds the request. */
static cudaError_t follow_mappings(struct call *call, const struct request *request,
                                   const struct allocation *first, struct range *sound)
{
    const bool in_parts = request->in_parts && first->memory == GPUCOPY_PINNED;
    while (sound->end < request->start + request->bytes) {
        struct allocation next;
        TRY(gcp_query_address(call, sound->end, request->expected, &next));
        if (next.memory != first->memory || (next.start != first->start && !in_parts) ||
            extent_of(call, &next).end <= sound->end)
            return refuse(call, request,
                          sound->end < first->end ? "runs past the end of what is mapped"
                                                  : "runs past the end of its allocation");
        TRY(check_kind(call, request, &next));
        sound->end = extent_of(call, &next).end;
    }
    return cudaSuccess;
}

/* Asks CUDA. `found` is its answer for the first byte, and `sound` holds the request or more. */
static cudaError_t examine(struct call *call, const struct request *request,
                           struct allocation *found, struct range *sound)
{
    const uintptr_t start = request->start, end = start + request->bytes;
    if (!start)
        return refuse(call, request, "is null");
    if ((start | request->bytes | end) >> MOVE_ADDRESS_BITS)
        return refuse(call, request, "has a size that overflows");

    TRY(gcp_query_address(call, start, request->expected, found));
    TRY(check_kind(call, request, found));
    if (found->memory == GPUCOPY_PAGEABLE ||
        (request->expected == GPUCOPY_PAGEABLE && request->in_parts)) {
        *sound =
            (struct range){size_max(start - start % granule_bytes, 1), /* null is never sound */
                           size_round_up(end, granule_bytes)};
        return cudaSuccess;
    }
    *sound = extent_of(call, found);
    return follow_mappings(call, request, found, sound);
}

cudaError_t gcp_check_range(struct call *call, enum side side, const void *start, size_t bytes,
                            const char *item, size_t number)
{
    struct ranges *known = &call->copier->known[side];
    const uintptr_t at = (uintptr_t)start;
    if (is_known(known, at, bytes))
        return cudaSuccess;
    const char *name = side == TO ? "to" : "from";
    const bool in_parts = !item || call->facts.options->in_bounds;
    const struct request request = {at,   bytes, memory_on(call, side), side == TO, in_parts, name,
                                    item, number};
    struct range sound = {0};
    TRY(examine(call, &request, &call->latest[side], &sound));
    if (sound.end - sound.start > bytes) /* else no other piece is likely to lie in it */
        remember(known, sound);
    return cudaSuccess;
}

cudaError_t gcp_check_list(struct call *call, bool on_device, const void *start, size_t bytes,
                           const char *name)
{
    const struct request request = {(uintptr_t)start, bytes,
                                    on_device ? GPUCOPY_DEVICE : GPUCOPY_PAGEABLE, .in_parts = true,
                                    .name = name};
    struct allocation found;
    struct range sound;
    return examine(call, &request, &found, &sound);
}

static bool lie_within(struct bounds bounds, const struct gpucopy_piece *pieces, size_t count)
{
    word_pair bits = {0};
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        word_pair addresses;
        memcpy(&addresses, &pieces[i], sizeof addresses);
        bits |= bounds_distances(bounds, addresses, pieces[i].bytes) | pieces[i].bytes;
    }
    return bounds_were_kept(bits);
}

cudaError_t gcp_check_pieces(struct call *call, const struct gpucopy_piece *pieces, size_t first,
                             size_t end)
{
    for (size_t count; first < end && !call->checked; first += count) {
        count = size_min(end - first, PIECES_A_BLOCK);
        if (lie_within(recent_bounds(call->copier->known), &pieces[first], count))
            continue;
        for (size_t i = first; i < first + count; i++)
            for (enum side side = TO; side <= FROM && pieces[i].bytes; side++)
                TRY(gcp_check_range(call, side, start_on(pieces[i], side), pieces[i].bytes, "piece",
                                    i));
    }
    return cudaSuccess;
}

cudaError_t gcp_check_box(struct call *call, const struct gpucopy_box *given, size_t number)
{
    if (!given->width || !given->height || !given->depth)
        return cudaSuccess;
    const struct box box = gcp_box_fill_in(given);
    const size_t slice_bytes = size_multiply_add(box.width, box.height, 0);
    if (size_multiply_add(slice_bytes, box.depth, 0) >> MOVE_ADDRESS_BITS)
        return MISTAKE(call, "box %zu: its size overflows", number);
    if ((box.height > 1 && box.sides[TO].pitch < box.width) ||
        (box.depth > 1 && box.sides[TO].slice_pitch < box.width))
        return MISTAKE(call, "box %zu: a pitch of `to` is less than the width", number);
    TRY(gcp_check_range(call, TO, given->to, gcp_box_extent(&box, TO), "box", number));
    return gcp_check_range(call, FROM, given->from, gcp_box_extent(&box, FROM), "box", number);
}
