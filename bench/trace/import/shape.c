#include "trace/import/shape.h"

#include "base/memory.h"
#include "base/text.h"
#include "trace/import/replay.h"

#include <stdlib.h>

/* A copy within the device is some fifty times faster than one over PCIe, and pinning some twenty
 * times slower. The size of an allocation on the device hardly changes its time. */
static size_t default_budget(enum call_kind kind)
{
    return kind == CALL_DEVICE_COPY                     ? 8 * GIB
           : kind == CALL_ALLOC                         ? 4 * GIB
           : kind == CALL_PIN || kind == CALL_MIGRATION ? 256 * MIB
                                                        : GIB;
}

/* For an allocation whose size is not recorded. */
enum { ASSUMED_BYTES = MIB };

struct pieces {
    struct trace_piece *items;
    size_t count;
};

/* The first pieces that fit. One that would take most of the budget alone is cut to what is left.
 */
static void take(struct burst_shape *shape, struct pieces *pieces, struct trace_piece piece,
                 size_t budget)
{
    const size_t left = budget - shape->bytes;
    if (shape->cut || piece.bytes == 0)
        return;
    shape->cut = piece.bytes > left || pieces->count == IMPORT_MAX_ENTRIES;
    if (shape->cut &&
        (piece.bytes <= budget / 2 || left == 0 || pieces->count == IMPORT_MAX_ENTRIES))
        return;
    piece.bytes = size_min(piece.bytes, left);
    shape->bytes += piece.bytes;
    pieces->items = memory_extend(pieces->items, pieces->count, sizeof piece);
    pieces->items[pieces->count++] = piece;
}

static uint64_t address_of(const struct trace_piece *piece, bool source)
{
    return source ? piece->from : piece->to;
}

/* Whether each piece starts an allocation of its own, which no copy may span. */
static bool are_allocations(const struct trace *trace, struct pieces pieces, bool source)
{
    struct numbering starts = {0};
    FOR_EACH (piece, pieces.items, pieces.count) {
        const uint64_t address = address_of(piece, source);
        numbering_add(&starts, &address, sizeof address);
    }
    bool *allocated = memory_new(starts.count + 1, sizeof *allocated);
    FOR_EACH (call, trace->calls, trace->call_count)
        if (call_allocates(call->kind))
            allocated[numbering_find(&starts, &call->address, sizeof call->address)] = true;
    size_t count = 0;
    for (size_t i = 1; i <= starts.count; i++)
        count += allocated[i];
    numbering_free(&starts);
    free(allocated);
    return count > 1 && 2 * count > pieces.count;
}

static const char *layout_of(struct burst_shape *shape, const struct trace *trace,
                             struct pieces pieces, bool source)
{
    if (pieces.count < 2 || !pieces.items->to)
        return "shuffled";
    if (are_allocations(trace, pieces, source))
        return "separate";
    size_t runs = 1;
    uint64_t gap = 0;
    bool even = true;
    for (const struct trace_piece *piece = pieces.items + 1; piece < pieces.items + pieces.count;
         piece++) {
        const uint64_t its =
            address_of(piece, source) - address_of(piece - 1, source) - piece[-1].bytes;
        runs += its != 0;
        even &= its == 0 || (its <= MIB && (gap == 0 || its == gap));
        gap = its ? its : gap;
    }
    if (runs == 1)
        return "contiguous";
    /* The suite has one run and one gap for both sides, so the shorter run serves. */
    shape->run = size_min(shape->run ? shape->run : SIZE_MAX, pieces.count / runs);
    shape->gap = even && gap * runs <= GIB ? gap : shape->gap;
    return even ? "strided" : "shuffled";
}

struct burst_shape shape_of_burst(const struct jobs *jobs, const struct job *job,
                                  size_t budget_bytes)
{
    const struct trace *trace = jobs->sites->trace;
    const size_t budget = budget_bytes ? budget_bytes : default_budget(job->made->kind);
    struct burst_shape shape = {0};
    struct pieces pieces = {0};
    if (job->pattern == PATTERN_MIGRATIONS) {
        const double bytes =
            fmax(job->whole.bytes, job->back.bytes) / (double)size_max(jobs->sites->step_count, 1);
        take(&shape, &pieces,
             (struct trace_piece){.bytes = (uint64_t)fmin(fmax(bytes, 1), TRACE_MAX_BYTES)},
             budget);
    }
    for (uint32_t index = job->typical.first;
         job->pattern != PATTERN_MIGRATIONS && !shape.cut && index <= job->typical.last;
         index = job_next_call(jobs, index)) {
        const struct trace_call *call = &trace->calls[index];
        const size_t first = pieces.count;
        for (size_t k = 0; call_is_copy(call->kind) && k < call->piece_count; k++)
            take(&shape, &pieces, trace->pieces[call->first_piece + k], budget);
        shape.assumed |= call->bytes == 0;
        if (pieces.count == first)
            take(&shape, &pieces,
                 (struct trace_piece){.bytes = call->bytes ? size_min(call->bytes, TRACE_MAX_BYTES)
                                                           : ASSUMED_BYTES},
                 budget);
    }
    const bool collected = job->pattern == PATTERN_SCALARS || job->pattern == PATTERN_DECISIONS;
    if (call_is_copy(job->made->kind)) {
        shape.from_layout = collected ? "contiguous" : layout_of(&shape, trace, pieces, true);
        shape.to_layout = collected ? "contiguous" : layout_of(&shape, trace, pieces, false);
    }
    shape.sizes = memory_new(pieces.count, sizeof *shape.sizes);
    FOR_EACH (piece, pieces.items, pieces.count)
        shape.sizes[shape.count++] = (int64_t)piece->bytes;
    free(pieces.items);
    return shape;
}
