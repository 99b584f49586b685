#include "piece_shape.h"

#include "addresses.h"
#include "two_hops.h"

enum { SAMPLES = 32, MOST_ADDED = 8192 };

static uintptr_t start_on(const struct gpucopy_piece *piece, enum side side)
{
    return (uintptr_t)(side == TO ? piece->to : piece->from);
}

static bool touches_next(const struct gpucopy_piece *piece, enum side side)
{
    return start_on(piece, side) + piece->bytes == start_on(piece + 1, side);
}

/* An odd step keeps clear of the commonest patterns. */
static size_t sample_step(size_t count)
{
    return count / SAMPLES | 1;
}

/* A sample can miss the few pieces that hold most bytes. That costs a staged call its threads and a
 * gentle one the engine, and neither is in such a hurry. Beyond MOST_ADDED pieces their count alone
 * brings threads. */
static size_t total_bytes(const struct facts *facts, const struct gpucopy_piece *pieces,
                          size_t count)
{
    const bool in_a_hurry = route_is_direct(facts->route) &&
                            facts->options->method != GPUCOPY_STAGED &&
                            facts->options->aim == GPUCOPY_SOONEST;
    const size_t step = in_a_hurry || count > MOST_ADDED ? sample_step(count) : 1;
    const size_t most_bytes = (size_t)1 << 40;
    size_t bytes = 0, samples = 0;
    for (size_t i = 0; i < count; i += step, samples++)
        bytes += size_min(pieces[i].bytes, most_bytes);
    return size_min(bytes / size_max(samples, 1), SIZE_MAX / 2 / size_max(count, 1)) * count;
}

/* For a list that is contiguous within one allocation on the device, and short enough for either
 * of the two totals to matter. */
static cudaError_t measure_short(struct call *call, const struct gpucopy_piece *pieces,
                                 size_t count)
{
    const bool pageable = !route_is_direct(call->facts.route);
    const enum side device = device_side(call), host = host_side(call);
    const size_t most =
        size_max(pageable ? call->copier->tuning.staged_bytes : 0, MOST_PACKED_BYTES);
    bool packable = count <= SHORT_LIST && is_upload(call), one_copy = true;
    size_t bytes = 0;
    for (size_t i = 0; i < count; bytes += pieces[i++].bytes) {
        one_copy &= start_on(&pieces[i], host) == start_on(pieces, host) + bytes;
        packable &= pieces[i].bytes > 0;
        if (!(packable || (one_copy && pageable)) || pieces[i].bytes > most - bytes ||
            start_on(&pieces[i], device) != start_on(pieces, device) + bytes)
            return cudaSuccess;
    }
    struct shape *shape = &call->facts.shape;
    TRY(gcp_locate(call, device == TO ? pieces->to : pieces->from, GPUCOPY_DEVICE,
                   &call->latest[device]));
    if (start_on(pieces, device) + bytes <= call->latest[device].end)
        *(one_copy ? &shape->one_copy_bytes : &shape->packable_bytes) = bytes;
    return cudaSuccess;
}

static cudaError_t measure_host_block(struct call *call, const struct gpucopy_piece *pieces,
                                      size_t count)
{
    const enum side host = host_side(call);
    const struct gpucopy_piece *last = &pieces[count - 1];
    while (!pieces->bytes && pieces < last)
        pieces++;
    size_t samples = 0, device_gaps = 0;
    for (size_t i = 0, step = sample_step(count); i < (size_t)(last - pieces); i += step) {
        if (!pieces[i].bytes || !pieces[i + 1].bytes)
            continue;
        if (!touches_next(&pieces[i], host))
            return cudaSuccess;
        device_gaps += !touches_next(&pieces[i], device_side(call));
        samples++;
    }
    struct shape *shape = &call->facts.shape;
    if (!device_gaps)
        return cudaSuccess;
    shape->device_run_bytes = shape->bytes / count * samples / device_gaps;
    return gcp_host_block_bytes(call, host == TO ? pieces->to : pieces->from,
                                start_on(last, host) + last->bytes - start_on(pieces, host),
                                &shape->host_block_bytes);
}

cudaError_t gcp_measure_pieces(struct call *call, const struct gpucopy_piece *pieces, size_t count)
{
    const struct gpucopy_route route = call->facts.route;
    call->facts.shape =
        (struct shape){FORM_PIECES, count, total_bytes(&call->facts, pieces, count), count};
    if (route_is_within_host(route) || route_is_within_device(route))
        return cudaSuccess;
    TRY(measure_short(call, pieces, count));
    return route_is_direct(route) ? measure_host_block(call, pieces, count) : cudaSuccess;
}
