#include "box_sequence.h"

/* Some bytes of one box. */
struct part {
    struct box box;
    size_t offset, bytes;
};

/* Moves the cursor over up to `most` bytes of the next box that has any. The last box has. */
static struct part advance(const struct box_sequence *own, struct cursor *cursor, size_t most)
{
    while (box_is_empty(&own->boxes[cursor->item]))
        cursor->item++;
    struct part part = {gcp_box_simplify(&own->boxes[cursor->item]), cursor->offset};
    part.bytes = size_min(box_bytes(&part.box) - part.offset, most);
    cursor->offset += part.bytes;
    if (cursor->offset == box_bytes(&part.box))
        *cursor = (struct cursor){cursor->item + 1, 0};
    return part;
}

static cudaError_t measure(struct sequence *sequence, struct cursor *cursor, size_t most,
                           enum side side, size_t *bytes, char **start)
{
    const struct box_sequence *own = (struct box_sequence *)sequence;
    for (*bytes = 0; *bytes < most && cursor->item < sequence->count;) {
        const struct part part = advance(own, cursor, most - *bytes);
        char *place =
            gcp_box_is_packed(&part.box, side) ? part.box.starts[side] + part.offset : NULL;
        if (!*bytes)
            *start = place;
        else if ((uintptr_t)place != (uintptr_t)*start + *bytes)
            *start = NULL;
        *bytes += part.bytes;
    }
    return cudaSuccess;
}

static void exchange_part(struct part part, enum side host, char *packed, bool streams)
{
    struct box *box = &part.box;
    if (gcp_box_is_packed(box, host))
        box->width = box_bytes(box);
    const size_t row = part.offset / box->width;
    size_t x = part.offset % box->width, y = row % box->height, z = row / box->height;

    for (const char *end = packed + part.bytes; packed < end; x = 0) {
        char *place = box_row(box, host, y, z) + x;
        const size_t bytes = size_min(box->width - x, (size_t)(end - packed));
        cpu_copy(host == TO ? place : packed, host == TO ? packed : place, bytes, streams, NULL);
        packed += bytes;
        if (++y == box->height) {
            y = 0;
            z++;
        }
    }
}

static void exchange(const struct sequence *sequence, struct cursor *cursor, char *packed,
                     size_t bytes, bool streams)
{
    const struct box_sequence *own = (const struct box_sequence *)sequence;
    for (size_t done = 0; done < bytes;) {
        const struct part part = advance(own, cursor, bytes - done);
        exchange_part(part, own->host, packed + done, streams);
        done += part.bytes;
    }
}

static cudaError_t scatter(struct sequence *sequence, const struct task *task)
{
    struct box_sequence *own = (struct box_sequence *)sequence;
    struct cursor cursor = task->start;
    for (size_t done = 0; done < task->bytes;) {
        const struct part part = advance(own, &cursor, task->bytes - done);
        TRY(gcp_spans_add(&own->spans, &part.box, part.offset, part.bytes, task->staged + done));
        done += part.bytes;
    }
    return cudaSuccess;
}

static cudaError_t launch(struct sequence *sequence)
{
    return gcp_spans_flush(&((struct box_sequence *)sequence)->spans, MAY_BE_LAST);
}

void gcp_box_sequence_start(struct box_sequence *own, struct call *call,
                            const struct gpucopy_box *boxes, size_t count)
{
    own->sequence = (struct sequence){call, count, measure, exchange, scatter, launch};
    own->boxes = boxes;
    own->host = host_side(call);
    own->spans.call = call;
    own->spans.count = 0;
}
