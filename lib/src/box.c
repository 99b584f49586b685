#include "box.h"

#include "check.h"

enum { WIDEST_UNIT = 16 };

/* a * b + c, or SIZE_MAX if that overflows. */
static size_t multiply_add(size_t a, size_t b, size_t c)
{
    size_t result;
    return __builtin_mul_overflow(a, b, &result) || __builtin_add_overflow(result, c, &result)
               ? SIZE_MAX
               : result;
}

static struct box fill_in(const struct gpucopy_box *given)
{
    struct box box = {{given->to, (char *)given->from},
                      {given->to_pitch, given->from_pitch},
                      {given->to_slice_pitch, given->from_slice_pitch},
                      given->width,
                      given->height,
                      given->depth};
    for (enum side side = TO; side <= FROM; side++) {
        if (!box.pitches[side])
            box.pitches[side] = box.width;
        if (!box.slice_pitches[side])
            box.slice_pitches[side] = multiply_add(box.pitches[side], box.height, 0);
    }
    return box;
}

cudaError_t gcp_box_check(struct call *call, const struct gpucopy_box *given, size_t number)
{
    static const char *const names[] = {[TO] = "to", [FROM] = "from"};
    const struct box box = fill_in(given);
    if (multiply_add(multiply_add(box.width, box.height, 0), box.depth, 0) >> MOVE_ADDRESS_BITS)
        return MISTAKE(call, "box %zu: its size overflows", number);
    if ((box.height > 1 && box.pitches[TO] < box.width) ||
        (box.depth > 1 && box.slice_pitches[TO] < box.width))
        return MISTAKE(call, "box %zu: a pitch of `to` is less than the width", number);

    for (enum side side = TO; side <= FROM; side++) {
        const size_t extent =
            multiply_add(box.depth - 1, box.slice_pitches[side],
                         multiply_add(box.height - 1, box.pitches[side], box.width));
        TRY(gcp_check_range(call, side, box.starts[side], extent,
                            (struct label){"box", number, names[side]}));
    }
    return cudaSuccess;
}

/* Its rows become one, and its slices the rows. */
static void widen(struct box *box)
{
    box->width *= box->height;
    box->height = box->depth;
    box->depth = 1;
    box->pitches[TO] = box->slice_pitches[TO];
    box->pitches[FROM] = box->slice_pitches[FROM];
}

static bool slices_touch(const struct box *box, enum side side)
{
    return box->depth == 1 || box->slice_pitches[side] == box->pitches[side] * box->height;
}

static bool rows_touch(const struct box *box, enum side side)
{
    return box->height == 1 || box->pitches[side] == box->width;
}

struct box gcp_box_simplify(const struct gpucopy_box *given)
{
    struct box box = fill_in(given);
    for (int twice = 0; twice < 2 && rows_touch(&box, TO) && rows_touch(&box, FROM); twice++)
        widen(&box);
    if (slices_touch(&box, TO) && slices_touch(&box, FROM)) {
        box.height *= box.depth;
        box.depth = 1;
    }
    for (enum side side = TO; side <= FROM; side++) {
        if (box.height == 1)
            box.pitches[side] = box.width;
        if (box.depth == 1)
            box.slice_pitches[side] = box.pitches[side] * box.height;
    }
    return box;
}

bool gcp_box_is_packed(const struct box *box, enum side side)
{
    return rows_touch(box, side) && slices_touch(box, side);
}

static struct strided strided_side(const struct box *box, enum side side)
{
    return (struct strided){(uintptr_t)box->starts[side], box->pitches[side],
                            box->slice_pitches[side]};
}

static size_t unit_of(struct strided to, struct strided from, size_t others)
{
    const size_t bits = to.start | to.pitch | to.slice_pitch | from.start | from.pitch |
                        from.slice_pitch | others | WIDEST_UNIT;
    return bits & -bits;
}

size_t gcp_box_unit(const struct box *box)
{
    return unit_of(strided_side(box, TO), strided_side(box, FROM), box->width);
}

cudaError_t gcp_spans_add(struct spans *spans, const struct box *box, size_t offset, size_t bytes,
                          const char *packed)
{
    struct span span = {strided_side(box, TO), strided_side(box, FROM), .height = box->height};
    if (packed)
        *(is_upload(spans->call) ? &span.from : &span.to) =
            (struct strided){(uintptr_t)packed - offset, box->width, box->width * box->height};
    span.unit_bytes = unit_of(span.to, span.from, box->width | offset | bytes);
    span.width = box->width / span.unit_bytes;
    span.first = offset / span.unit_bytes;
    span.count = bytes / span.unit_bytes;

    /* The ring sends a box as many tasks. */
    struct span *last = spans->count ? &spans->list[spans->count - 1] : NULL;
    if (last && offset && last->first + last->count == span.first &&
        last->unit_bytes == span.unit_bytes && last->to.start == span.to.start &&
        last->from.start == span.from.start) {
        last->count += span.count;
        return cudaSuccess;
    }
    if (spans->count == MOST_SPANS)
        TRY(gcp_spans_flush(spans, MORE_FOLLOW));
    spans->list[spans->count++] = span;
    return cudaSuccess;
}

cudaError_t gcp_spans_flush(struct spans *spans, enum launch_place place)
{
    const size_t count = spans->count;
    if (!count)
        return cudaSuccess;
    spans->count = 0;
    struct launch launch;
    TRY(gcp_call_launch(spans->call, place, &launch));
    return gcp_launch_spans(spans->list, count, launch);
}
