#include "piece_sequence.h"

#include "check.h"

enum { PREFETCHED_PIECES = 128, CHECKED_AT_ONCE = 32 };

static const size_t prefetched_bytes = 2 * KIB;
static const size_t most_prefetched_pieces = 16;
static const size_t least_streamed_bytes = KIB;

static char *start_on(const struct gpucopy_piece *piece, enum side side)
{
    return side == TO ? piece->to : (char *)piece->from;
}

/* Moves the cursor over up to `most` bytes of its piece, and returns how many. */
static size_t advance(struct cursor *cursor, const struct gpucopy_piece *piece, size_t most)
{
    const size_t rest = piece->bytes - cursor->offset;
    if (rest > most) {
        cursor->offset += most;
        return most;
    }
    *cursor = (struct cursor){cursor->item + 1, 0};
    return rest;
}

static cudaError_t measure(struct sequence *sequence, struct cursor *cursor, size_t most,
                           enum side side, size_t *measured, char **measured_start)
{
    struct piece_sequence *own = (struct piece_sequence *)sequence;
    const struct gpucopy_piece *pieces = own->pieces;
    const size_t count = sequence->count;
    struct cursor at = *cursor;
    char *start = NULL;
    size_t bytes = 0;
    bool touch = true;

    while (bytes < most && at.item < count) {
        const struct gpucopy_piece *piece = &pieces[at.item];
        __builtin_prefetch(&pieces[size_min(at.item + PREFETCHED_PIECES, count)]);
        if (at.item == own->checked) {
            own->checked = size_min(at.item + CHECKED_AT_ONCE, count);
            TRY(gcp_check_pieces(sequence->call, pieces, at.item, own->checked));
        }
        if (piece->bytes) {
            char *place = start_on(piece, side) + at.offset;
            start = bytes ? start : place;
            touch &= (uintptr_t)place == (uintptr_t)start + bytes;
        }
        bytes += advance(&at, piece, most - bytes);
    }
    *cursor = at;
    *measured = bytes;
    *measured_start = touch ? start : NULL;
    return cudaSuccess;
}

/* The processor cannot foresee a jump to another piece, or the walk to its page. */
static void look_ahead(const struct piece_sequence *own, size_t item, bool streams)
{
    if (item >= own->sequence.count)
        return;
    const struct gpucopy_piece *piece = &own->pieces[item];
    const char *start = own->uploads ? piece->from : piece->to;
    if (piece->bytes < least_streamed_bytes)
        cpu_prefetch(start, piece->bytes);
    else if (!streams)
        cpu_prefetch(start, 2 * (size_t)CPU_LINE_BYTES);
    else if (!own->uploads)
        cpu_prefetch(start, 1);
    if (piece->bytes)
        cpu_prefetch(start + size_min(piece->bytes, 4 * KIB) - 1, 1);
}

static void exchange(const struct sequence *sequence, struct cursor *cursor, char *packed,
                     size_t bytes, bool streams)
{
    const struct piece_sequence *own = (const struct piece_sequence *)sequence;
    struct cursor at = *cursor;
    for (const char *end = packed + bytes; packed < end;) {
        const struct gpucopy_piece *piece = &own->pieces[at.item];
        look_ahead(own, at.item + own->ahead, streams);
        const size_t offset = at.offset, part = advance(&at, piece, (size_t)(end - packed));
        const bool streamed = streams && part >= least_streamed_bytes;
        const bool is_last = packed + part == end;
        if (part && own->uploads)
            cpu_copy(packed, (const char *)piece->from + offset, part, streamed,
                     is_last ? NULL : piece[1].from);
        else if (part)
            cpu_copy((char *)piece->to + offset, packed, part, streamed,
                     is_last ? NULL : packed + part);
        packed += part;
    }
    *cursor = at;
}

static cudaError_t add_move(struct piece_sequence *own, uint64_t device, uint64_t staged,
                            size_t bytes)
{
    return mover_add(&own->mover, own->uploads ? device : staged, own->uploads ? staged : device,
                     bytes);
}

static cudaError_t scatter(struct sequence *sequence, const struct task *task)
{
    struct piece_sequence *own = (struct piece_sequence *)sequence;
    if (task->on_device)
        return add_move(own, (uintptr_t)task->on_device, (uintptr_t)task->staged, task->bytes);

    struct cursor at = task->start;
    for (size_t done = 0; done < task->bytes;) {
        const struct gpucopy_piece *piece = &own->pieces[at.item];
        const uint64_t device = (uintptr_t)start_on(piece, own->uploads ? TO : FROM) + at.offset;
        const size_t part = advance(&at, piece, task->bytes - done);
        TRY(add_move(own, device, (uintptr_t)task->staged + done, part));
        done += part;
    }
    return cudaSuccess;
}

static cudaError_t launch(struct sequence *sequence)
{
    return gcp_mover_flush(&((struct piece_sequence *)sequence)->mover);
}

void gcp_piece_sequence_start(struct piece_sequence *own, struct call *call,
                              const struct gpucopy_piece *pieces, size_t count)
{
    own->sequence = (struct sequence){call, count, measure, exchange, scatter, launch};
    own->pieces = pieces;
    own->checked = 0;
    own->uploads = is_upload(call);
    own->ahead = size_min(1 + prefetched_bytes * count / (call->facts.shape.bytes + 1),
                          most_prefetched_pieces);
    gcp_mover_start(&own->mover, call, count);
}
