/* A list of boxes as the ring's cargo. */
#include "box.h"
#include "staged.h"

struct box_cargo {
    struct cargo cargo;
    const struct gpucopy_box *boxes;
    enum side host, device;
    char gap[CPU_LINE_BYTES]; /* from what the workers read */
    struct spans spans;
};

/* Some bytes of one box. */
struct part {
    struct box box;
    size_t offset, bytes;
};

/* Moves the cursor over up to `most` bytes of the next box that has any. The last box has. */
static struct part advance(const struct box_cargo *own, struct cursor *cursor, size_t most)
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

static cudaError_t measure(struct cargo *cargo, struct cursor *cursor, size_t most,
                           struct task *task)
{
    const struct box_cargo *own = (struct box_cargo *)cargo;
    task->bytes = 0;
    while (task->bytes < most && cursor->item < cargo->count) {
        const struct part part = advance(own, cursor, most - task->bytes);
        char *place = gcp_box_is_packed(&part.box, own->device)
                          ? part.box.starts[own->device] + part.offset
                          : NULL;
        if (!task->bytes)
            task->on_device = place;
        else if ((uintptr_t)place != (uintptr_t)task->on_device + task->bytes)
            task->on_device = NULL;
        task->bytes += part.bytes;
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

static void exchange(const struct cargo *cargo, struct cursor *cursor, char *packed, size_t bytes,
                     bool streams)
{
    const struct box_cargo *own = (const struct box_cargo *)cargo;
    for (size_t done = 0; done < bytes;) {
        const struct part part = advance(own, cursor, bytes - done);
        exchange_part(part, own->host, packed + done, streams);
        done += part.bytes;
    }
}

static cudaError_t scatter(struct cargo *cargo, const struct task *task)
{
    struct box_cargo *own = (struct box_cargo *)cargo;
    struct cursor cursor = task->start;
    for (size_t done = 0; done < task->bytes;) {
        const struct part part = advance(own, &cursor, task->bytes - done);
        TRY(gcp_spans_add(&own->spans, &part.box, part.offset, part.bytes, task->staged + done));
        done += part.bytes;
    }
    return cudaSuccess;
}

static cudaError_t launch(struct cargo *cargo)
{
    return gcp_spans_flush(&((struct box_cargo *)cargo)->spans, MAY_BE_LAST);
}

cudaError_t gcp_stage_boxes(struct call *call, const struct gpucopy_box *boxes, size_t count,
                            bool *staged)
{
    struct box_cargo own = {
        .cargo = {call, count, 0, 0, measure, exchange, scatter, launch},
        .boxes = boxes,
        .host = is_upload(call) ? FROM : TO,
        .device = is_upload(call) ? TO : FROM,
        .spans.call = call,
    };
    for (struct cursor cursor = {0}; cursor.item < count;) {
        const struct part whole = advance(&own, &cursor, SIZE_MAX);
        own.cargo.rough_bytes += whole.bytes;
        own.cargo.rough_rows +=
            gcp_box_is_packed(&whole.box, own.host) ? 1 : whole.box.height * whole.box.depth;
    }
    return gcp_staged_copy(&own.cargo, staged);
}
