#include "sequence.h"

#include "check.h"

enum { PREFETCHED_PIECES = 128, CHECKED_AT_ONCE = 32 };

/* How far a thread looks ahead of the piece that it copies, and how much of one it asks for. */
enum { AHEAD_BYTES = 2048, MOST_AHEAD = 16, PREFETCHED_WHOLE_BYTES = 1024 };

void gcp_sequence_start(struct sequence *sequence, struct call *call, const struct list *list)
{
    sequence->list = *list;
    sequence->host = host_side(call);
    sequence->stores = call->plan.staged.stores;
    sequence->ahead =
        size_min(1 + AHEAD_BYTES * list->count / (call->facts.shape.bytes + 1), MOST_AHEAD);
    sequence->cursor = (struct cursor){0};
    sequence->checked = 0;
    gcp_mover_start(&sequence->mover, call);
}

/* Moves the cursor over up to `most` bytes of its item, and returns how many. */
static size_t advance(struct cursor *cursor, size_t item_bytes, size_t most)
{
    const size_t rest = item_bytes - cursor->offset;
    if (rest > most) {
        cursor->offset += most;
        return most;
    }
    *cursor = (struct cursor){cursor->item + 1, 0};
    return rest;
}

/* The host has a few nanoseconds for each item, so each kind of list gets its own loops. */
#define FOR_ITS_KIND(loop, of, ...)                                                                \
    ((of).pieces  ? loop((struct list){(of).count, .pieces = (of).pieces}, __VA_ARGS__)            \
     : (of).boxes ? loop((struct list){(of).count, .boxes = (of).boxes}, __VA_ARGS__)              \
                  : loop(of, __VA_ARGS__))
#define LOOP static inline __attribute__((always_inline))

LOOP cudaError_t cut(const struct list list, struct sequence *sequence, size_t most, enum side side,
                     struct task *task)
{
    struct cursor at = task->start = sequence->cursor;
    uintptr_t start = 0;
    size_t bytes = 0;
    bool contiguous = true;
    while (bytes < most && at.item < list.count) {
        if (list.pieces) {
            __builtin_prefetch(&list.pieces[size_min(at.item + PREFETCHED_PIECES, list.count)]);
            if (at.item == sequence->checked)
                TRY(gcp_check_pieces(sequence->mover.call, list.pieces, at.item,
                                     sequence->checked =
                                         size_min(at.item + CHECKED_AT_ONCE, list.count)));
        }
        const struct gpucopy_piece piece = piece_at(&list, at.item);
        if (piece.bytes && list.boxes) {
            const struct box box = gcp_box_simplify(&list.boxes[at.item]);
            contiguous &= gcp_box_runs(&box, side) == 1;
        }
        const uintptr_t place = (uintptr_t)start_on(piece, side) + at.offset;
        start = bytes ? start : place;
        contiguous &= place == start + bytes || !piece.bytes;
        bytes += advance(&at, piece.bytes, most - bytes);
    }
    sequence->cursor = at;
    task->bytes = bytes;
    task->side = side;
    task->contiguous =
        contiguous && bytes ? (char *)start : NULL; // NOLINT(performance-no-int-to-ptr)
    return cudaSuccess;
}

cudaError_t gcp_sequence_cut(struct sequence *sequence, size_t most, enum side side,
                             struct task *task)
{
    return FOR_ITS_KIND(cut, sequence->list, sequence, most, side, task);
}

LOOP void exchange(const struct list list, const struct sequence *sequence, struct cursor *cursor,
                   char *packed, size_t bytes, bool streams)
{
    const enum side host = sequence->host;
    const size_t ahead = sequence->ahead;
    struct cursor at = *cursor;
    for (const char *end = packed + bytes; packed < end;) {
        /* The CPU cannot foresee a jump to another piece, or the walk to its page. */
        const struct gpucopy_piece later =
            piece_at(&list, size_min(at.item + ahead, list.count - 1));
        cpu_prefetch(start_on(later, host), later.bytes < PREFETCHED_WHOLE_BYTES ? later.bytes : 1);
        if (later.bytes)
            cpu_prefetch(start_on(later, host) + size_min(later.bytes, 4 * KIB) - 1, 1);

        const size_t item = at.item, offset = at.offset;
        const struct gpucopy_piece piece = piece_at(&list, item);
        const size_t part = advance(&at, piece.bytes, (size_t)(end - packed));
        if (part && list.boxes)
            gcp_box_exchange(gcp_box_simplify(&list.boxes[item]), host, offset, part, packed,
                             streams);
        else if (part && host == TO)
            cpu_copy((char *)piece.to + offset, packed, part, streams, packed + part);
        else if (part)
            cpu_copy(packed, (const char *)piece.from + offset, part, streams, later.from);
        packed += part;
    }
    *cursor = at;
}

void gcp_sequence_exchange(const struct sequence *sequence, const struct task *task)
{
    _Alignas(CPU_LINE_BYTES) char gathered[8 * KIB];
    const bool gathers = sequence->stores == STORES_GATHERED;
    struct cursor cursor = task->start;
    for (size_t at = 0, bytes; at < task->bytes; at += bytes) {
        bytes = size_min(task->bytes - at, gathers ? sizeof gathered : SIZE_MAX);
        FOR_ITS_KIND(exchange, sequence->list, sequence, &cursor, gathers ? gathered : task->staged,
                     bytes, sequence->stores == STORES_STREAMED);
        if (gathers)
            gcp_cpu_stream(task->staged + at, gathered, bytes, NULL);
    }
    if (sequence->stores != STORES_CACHED)
        CPU_FENCE();
}

LOOP cudaError_t scatter(const struct list list, struct sequence *sequence, const struct task *task)
{
    const bool uploads = sequence->host == FROM;
    struct cursor at = task->start;
    for (char *staged = task->staged, *end = staged + task->bytes; staged < end;) {
        const size_t item = at.item, offset = at.offset;
        const struct gpucopy_piece piece = piece_at(&list, item);
        const size_t part = advance(&at, piece.bytes, (size_t)(end - staged));
        if (part && list.boxes) {
            struct box box = gcp_box_simplify(&list.boxes[item]);
            box.sides[sequence->host] =
                (struct strided){staged - offset, box.width, box.width * box.height};
            TRY(gcp_mover_add_span(&sequence->mover, gcp_box_span(&box, offset, part)));
        } else if (part) {
            TRY(mover_add(&sequence->mover, uploads ? (char *)piece.to + offset : staged,
                          uploads ? staged : (const char *)piece.from + offset, part));
        }
        staged += part;
    }
    return cudaSuccess;
}

cudaError_t gcp_sequence_scatter(struct sequence *sequence, const struct task *task)
{
    if (task->contiguous && task->side != sequence->host)
        return mover_add(&sequence->mover, task->side == TO ? task->contiguous : task->staged,
                         task->side == TO ? task->staged : task->contiguous, task->bytes);
    return FOR_ITS_KIND(scatter, sequence->list, sequence, task);
}
