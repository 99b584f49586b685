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
    struct label label;
};

static cudaError_t refuse(struct call *call, const struct request *request, const char *fault)
{
    const struct label *label = &request->label;
    if (!label->item)
        return MISTAKE(call, "`%s` %s", label->member, fault);
    return MISTAKE(call, "%s %zu: `%s` %s", label->item, label->number, label->member, fault);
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

static inline bool is_known(struct call *call, enum side side, const void *start, size_t bytes)
{
    struct ranges *known = &call->copier->known[side];
    return range_holds(&known->recent, (uintptr_t)start, bytes) ||
           gcp_ranges_find(known, (uintptr_t)start, bytes);
}

static cudaError_t learn(struct call *call, enum side side, const void *start, size_t bytes,
                         bool in_parts, struct label label)
{
    const struct request request = {(uintptr_t)start,
                                    bytes,
                                    memory_on(call, side),
                                    side == TO,
                                    in_parts || call->facts.options->in_bounds,
                                    label};
    struct range sound = {0};
    TRY(examine(call, &request, &call->latest[side], &sound));
    if (sound.end - sound.start > bytes) /* else no other piece is likely to lie in it */
        gcp_ranges_add(&call->copier->known[side], sound);
    return cudaSuccess;
}

cudaError_t gcp_check_range(struct call *call, enum side side, const void *start, size_t bytes,
                            struct label label)
{
    return is_known(call, side, start, bytes) ? cudaSuccess
                                              : learn(call, side, start, bytes, false, label);
}

cudaError_t gcp_check_pool(struct call *call, enum side side, const void *start, size_t bytes,
                           struct label label)
{
    return learn(call, side, start, bytes, true, label);
}

cudaError_t gcp_check_list(struct call *call, bool on_device, const void *start, size_t bytes,
                           struct label label)
{
    const struct request request = {(uintptr_t)start, bytes,
                                    on_device ? GPUCOPY_DEVICE : GPUCOPY_PAGEABLE, .in_parts = true,
                                    .label = label};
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

static cudaError_t check_each(struct call *call, const struct gpucopy_piece *pieces, size_t first,
                              size_t end)
{
    for (size_t i = first; i < end; i++) {
        const struct gpucopy_piece *piece = &pieces[i];
        if (piece->bytes && !is_known(call, TO, piece->to, piece->bytes))
            TRY(learn(call, TO, piece->to, piece->bytes, false, (struct label){"piece", i, "to"}));
        if (piece->bytes && !is_known(call, FROM, piece->from, piece->bytes))
            TRY(learn(call, FROM, piece->from, piece->bytes, false,
                      (struct label){"piece", i, "from"}));
    }
    return cudaSuccess;
}

cudaError_t gcp_check_pieces(struct call *call, const struct gpucopy_piece *pieces, size_t first,
                             size_t end)
{
    for (size_t count; first < end && !call->checked; first += count) {
        count = size_min(end - first, PIECES_A_BLOCK);
        if (!lie_within(recent_bounds(call->copier->known), &pieces[first], count))
            TRY(check_each(call, pieces, first, first + count));
    }
    return cudaSuccess;
}
