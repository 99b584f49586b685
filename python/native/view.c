#include "view.h"

struct axis {
    int64_t length, to_step, from_step;
};

/* Lists the axes longer than 1, each turned so that `to` runs forwards, by its rising steps. */
static int sort_axes(const struct array *to, const struct array *from, int first_axis,
                     struct axis *axes, struct gpucopy_box *box)
{
    int count = 0;
    for (int i = to->axes; i-- > first_axis;) {
        struct axis axis = {to->shape[i], array_step(to, i), array_step(from, i)};
        if (axis.length == 1)
            continue;
        if (axis.to_step < 0) {
            box->to = (char *)box->to + (axis.length - 1) * axis.to_step;
            box->from = (const char *)box->from + (axis.length - 1) * axis.from_step;
            axis = (struct axis){axis.length, -axis.to_step, -axis.from_step};
        }
        int place = count++;
        for (; place > 0 && axes[place - 1].to_step > axis.to_step; place--)
            axes[place] = axes[place - 1];
        axes[place] = axis;
    }
    return count;
}

static bool continues(struct axis inner, struct axis outer)
{
    return outer.to_step == inner.length * inner.to_step &&
           outer.from_step == inner.length * inner.from_step;
}

/* The bytes of a pair that is contiguous on both sides, as most are; else 0. */
static int64_t contiguous_bytes(const struct array *to, const struct array *from, int first_axis)
{
    int64_t bytes = (int64_t)to->item_bytes;
    for (int i = to->axes; i-- > first_axis; bytes *= to->shape[i])
        if (array_step(to, i) != bytes || array_step(from, i) != bytes)
            return 0;
    return bytes;
}

struct view_fault view_fold(const struct array *to, const struct array *from, int first_axis,
                            struct gpucopy_box *box)
{
    *box = (struct gpucopy_box){.to = to->data, .from = from->data, .height = 1, .depth = 1};
    box->width = (size_t)contiguous_bytes(to, from, first_axis);
    if (box->width || array_is_empty(to, first_axis))
        return (struct view_fault){0};

    struct axis axes[ARRAY_MAX_AXES];
    const int count = sort_axes(to, from, first_axis, axes, box);

    /* The bytes of an element are the innermost axis. */
    struct axis folded[3] = {{(int64_t)to->item_bytes, 1, 1}, {.length = 1}, {.length = 1}};
    int64_t to_span = folded[0].length;
    for (int i = 0, last = 0; i < count; i++) {
        if (axes[i].to_step < to_span)
            return (struct view_fault){"is a view whose elements overlap or interleave"};
        if (axes[i].from_step == 0)
            return (struct view_fault){"is a broadcast view: make it contiguous first", true};
        if (axes[i].from_step < 0)
            return (struct view_fault){"is reversed along an axis, unlike its destination", true};
        to_span += (axes[i].length - 1) * axes[i].to_step;
        if (continues(folded[last], axes[i]))
            folded[last].length *= axes[i].length;
        else if (last < 2)
            folded[++last] = axes[i];
        else
            return (struct view_fault){"and its source are views with more than two strided axes "
                                       "between them: make one contiguous first"};
    }
    box->width = (size_t)folded[0].length;
    box->height = (size_t)folded[1].length;
    box->depth = (size_t)folded[2].length;
    box->to_pitch = (size_t)folded[1].to_step;
    box->from_pitch = (size_t)folded[1].from_step;
    box->to_slice_pitch = (size_t)folded[2].to_step;
    box->from_slice_pitch = (size_t)folded[2].from_step;
    return (struct view_fault){0};
}
