/* A list of pieces as the ring's cargo. */
#include "check.h"
#include "mover.h"
#include "pieces.h"
#include "staged.h"

enum { PREFETCHED_PIECES = 128, CHECKED_AT_ONCE = 32 };

static const size_t prefetched_bytes = 2 * KIB;
static const size_t most_prefetched_pieces = 16;
static const size_t least_streamed_bytes = KIB;

struct piece_cargo {
    struct cargo cargo;
    const struct gpucopy_piece *pieces;
    bool uploads;
    size_t ahead;             /* the pieces between one that is prefetched and one that is copied */
    char gap[CPU_LINE_BYTES]; /* from what the workers read */
    size_t checked;           /* pieces */
    struct mover mover;
};

static char *on_device(const struct gpucopy_piece *piece, bool uploads)
{
    return uploads ? piece->to : (char *)piece->from;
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

static cudaError_t measure(struct cargo *cargo, struct cursor *cursor, size_t most,
                           struct task *task)
{
    struct piece_cargo *own = (struct piece_cargo *)cargo;
    const struct gpucopy_piece *pieces = own->pieces;
    const bool uploads = own->uploads;
    const size_t count = cargo->count;
    struct cursor at = *cursor;
    char *start = NULL;
    size_t bytes = 0;
    bool touch = true;

    while (bytes < most && at.item < count) {
        const struct gpucopy_piece *piece = &pieces[at.item];
        __builtin_prefetch(&pieces[size_min(at.item + PREFETCHED_PIECES, count)]);
        if (at.item == own->checked) {
            own->checked = size_min(at.item + CHECKED_AT_ONCE, count);
            TRY(gcp_check_pieces(cargo->call, pieces, at.item, own->checked));
        }
        if (piece->bytes) {
            char *place = on_device(piece, uploads) + at.offset;
            start = bytes ? start : place;
            touch &= (uintptr_t)place == (uintptr_t)start + bytes;
        }
        bytes += advance(&at, piece, most - bytes);
    }
    *cursor = at;
    task->bytes = bytes;
    task->on_device = touch ? start : NULL;
    return cudaSuccess;
}

/* The processor cannot foresee a jump to another piece, or the walk to its page. */
static void look_ahead(const struct piece_cargo *own, size_t item, bool streams)
{
    if (item >= own->cargo.count)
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

static void exchange(const struct cargo *cargo, struct cursor *cursor, char *packed, size_t bytes,
                     bool streams)
{
    const struct piece_cargo *own = (const struct piece_cargo *)cargo;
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

static cudaError_t add_move(struct piece_cargo *own, uint64_t device, uint64_t staged, size_t bytes)
{
    const uint64_t to = own->uploads ? device : staged, from = own->uploads ? staged : device;
    struct pen *pen = &own->mover.pen;
    if (bytes - 1 >= PART_BYTES || pen->next == pen->end)
        return gcp_mover_add(&own->mover, to, from, bytes);
    pen_write(pen, to, from, bytes);
    return cudaSuccess;
}

static cudaError_t scatter(struct cargo *cargo, const struct task *task)
{
    struct piece_cargo *own = (struct piece_cargo *)cargo;
    if (task->on_device)
        return add_move(own, (uintptr_t)task->on_device, (uintptr_t)task->staged, task->bytes);

    struct cursor at = task->start;
    for (size_t done = 0; done < task->bytes;) {
        const struct gpucopy_piece *piece = &own->pieces[at.item];
        const uint64_t device = (uintptr_t)on_device(piece, own->uploads) + at.offset;
        const size_t part = advance(&at, piece, task->bytes - done);
        TRY(add_move(own, device, (uintptr_t)task->staged + done, part));
        done += part;
    }
    return cudaSuccess;
}

static cudaError_t launch(struct cargo *cargo)
{
    return gcp_mover_flush(&((struct piece_cargo *)cargo)->mover);
}

cudaError_t gcp_stage_pieces(struct call *call, const struct gpucopy_piece *pieces, size_t count,
                             bool *staged)
{
    const size_t bytes =
        size_min(gcp_usual_bytes(call, pieces, count), SIZE_MAX / 2 / count) * count;
    struct piece_cargo own;
    own.cargo = (struct cargo){call,    count,   bytes,
                               count,   measure, exchange,
                               scatter, launch,  .scatters_at_full_speed = true};
    own.pieces = pieces;
    own.checked = 0;
    own.uploads = is_upload(call);
    own.ahead = size_min(1 + prefetched_bytes * count / (own.cargo.rough_bytes + 1),
                         most_prefetched_pieces);
    gcp_mover_start(&own.mover, call, count);
    return gcp_staged_copy(&own.cargo, staged);
}
