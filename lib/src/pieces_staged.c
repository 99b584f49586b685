/* A list of pieces as the ring's cargo. */
#include "mover.h"
#include "pieces.h"
#include "staged.h"

enum { SAMPLES = 32, PREFETCHED_PIECES = 64 };

static const size_t prefetched_small_pieces = 8;

struct piece_cargo {
    struct cargo cargo;
    const struct gpucopy_piece *pieces;
    bool uploads;
    _Alignas(CPU_LINE_BYTES) struct mover mover; /* apart from what the workers read */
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
    const struct piece_cargo *own = (struct piece_cargo *)cargo;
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
        if (!needs_no_check(piece) && !at.offset)
            TRY(gcp_check_piece(cargo->call, piece, at.item));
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

static void exchange(const struct cargo *cargo, struct cursor *cursor, char *packed, size_t bytes,
                     bool streams)
{
    const struct piece_cargo *own = (const struct piece_cargo *)cargo;
    struct cursor at = *cursor;
    for (const char *end = packed + bytes; packed < end;) {
        const struct gpucopy_piece *piece = &own->pieces[at.item];
        const size_t ahead = piece->bytes < 512 ? prefetched_small_pieces : 1;
        if (at.item + ahead < cargo->count && (own->uploads || !streams || piece->bytes < 256))
            cpu_prefetch(own->uploads ? piece[ahead].from : piece[ahead].to, piece[ahead].bytes);

        const size_t offset = at.offset, part = advance(&at, piece, (size_t)(end - packed));
        if (part && own->uploads)
            cpu_copy(packed, (const char *)piece->from + offset, part, streams);
        else if (part)
            cpu_copy((char *)piece->to + offset, packed, part, streams);
        packed += part;
    }
    *cursor = at;
}

static cudaError_t add_move(struct piece_cargo *own, uint64_t device, uint64_t staged, size_t bytes)
{
    const uint64_t to = own->uploads ? device : staged, from = own->uploads ? staged : device;
    struct pen *pen = &own->mover.pen;
    if (bytes - 1 >= MOVE_MAX_BYTES || pen->next == pen->end)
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

/* Adding up a long list would keep the link waiting. */
static size_t rough_total(const struct gpucopy_piece *pieces, size_t count)
{
    const size_t step = count <= 32 * SAMPLES ? 1 : count / SAMPLES | 1;
    size_t bytes = 0;
    for (size_t i = 0; i < count; i += step)
        bytes += size_min(pieces[i].bytes, 1024 * MIB) * size_min(step, count - i);
    return bytes;
}

cudaError_t gcp_stage_pieces(struct call *call, const struct gpucopy_piece *pieces, size_t count)
{
    struct piece_cargo own;
    own.cargo = (struct cargo){call,    count, rough_total(pieces, count), count, measure, exchange,
                               scatter, launch};
    own.pieces = pieces;
    own.uploads = is_upload(call);
    gcp_mover_start(&own.mover, call, count);
    return gcp_staged_copy(&own.cargo);
}
