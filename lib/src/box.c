#include "cpu.h"
#include "list.h"

enum { WIDEST_UNIT = 16 };

struct box gcp_box_fill_in(const struct gpucopy_box *given)
{
    struct box box = {{{given->to, given->to_pitch, given->to_slice_pitch},
                       {(char *)given->from, given->from_pitch, given->from_slice_pitch}},
                      given->width,
                      given->height,
                      given->depth};
    for (struct strided *side = box.sides; side < box.sides + 2; side++) {
        side->pitch = size_or(side->pitch, box.width);
        side->slice_pitch =
            size_or(side->slice_pitch, size_multiply_add(side->pitch, box.height, 0));
    }
    return box;
}

static bool rows_touch(const struct box *box, enum side side)
{
    return box->height == 1 || box->sides[side].pitch == box->width;
}

static bool slices_touch(const struct box *box, enum side side)
{
    return box->depth == 1 || box->sides[side].slice_pitch == box->sides[side].pitch * box->height;
}

struct box gcp_box_simplify(const struct gpucopy_box *given)
{
    struct box box = gcp_box_fill_in(given);
    for (int twice = 0; twice < 2 && rows_touch(&box, TO) && rows_touch(&box, FROM); twice++) {
        box.width *= box.height; /* its rows become one, and its slices the rows */
        box.height = box.depth;
        box.depth = 1;
        box.sides[TO].pitch = box.sides[TO].slice_pitch;
        box.sides[FROM].pitch = box.sides[FROM].slice_pitch;
    }
    if (slices_touch(&box, TO) && slices_touch(&box, FROM)) {
        box.height *= box.depth;
        box.depth = 1;
    }
    for (struct strided *side = box.sides; side < box.sides + 2; side++) {
        side->pitch = box.height == 1 ? box.width : side->pitch;
        side->slice_pitch = box.depth == 1 ? side->pitch * box.height : side->slice_pitch;
    }
    return box;
}

size_t gcp_box_extent(const struct box *box, enum side side)
{
    const size_t slice = size_multiply_add(box->height - 1, box->sides[side].pitch, box->width);
    return size_multiply_add(box->depth - 1, box->sides[side].slice_pitch, slice);
}

size_t gcp_box_runs(const struct box *box, enum side side)
{
    return rows_touch(box, side) && slices_touch(box, side) ? 1 : box->height * box->depth;
}

struct span gcp_box_span(const struct box *box, size_t offset, size_t bytes)
{
    const struct strided to = box->sides[TO], from = box->sides[FROM];
    const size_t bits = (uintptr_t)to.start | to.pitch | to.slice_pitch | (uintptr_t)from.start |
                        from.pitch | from.slice_pitch | box->width | offset | bytes | WIDEST_UNIT;
    const size_t unit = bits & -bits;
    return (struct span){to,           from, box->width / unit, box->height, offset / unit,
                         bytes / unit, unit};
}

void gcp_box_exchange(struct box box, enum side side, size_t offset, size_t bytes, char *packed,
                      bool streams)
{
    if (gcp_box_runs(&box, side) == 1)
        box.width *= box.height * box.depth;
    const size_t row = offset / box.width;
    size_t x = offset % box.width, y = row % box.height, z = row / box.height;
    for (const char *end = packed + bytes; packed < end; x = 0) {
        char *place = box_row(&box, side, y, z) + x;
        const size_t part = size_min(box.width - x, (size_t)(end - packed));
        cpu_copy(side == TO ? place : packed, side == TO ? packed : place, part, streams, NULL);
        packed += part;
        if (++y == box.height) {
            y = 0;
            z++;
        }
    }
}
