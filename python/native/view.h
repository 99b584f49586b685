/* Describing a pair of strided views as one of the library's boxes. */
#pragma once

#include "array.h"

#include <gpucopy.h>

struct view_fault {
    const char *text; /* continues the array's name; null if there is no fault */
    bool in_source;
};

/* Folds the axes from `first_axis` on, of arrays that match, into as few as will do. The box has
 * no width if the arrays are empty. */
struct view_fault view_fold(const struct array *to, const struct array *from, int first_axis,
                            struct gpucopy_box *box);

static inline bool box_is_piece(const struct gpucopy_box *box)
{
    return box->height == 1 && box->depth == 1;
}

static inline size_t box_bytes(const struct gpucopy_box *box)
{
    return box->depth * box->height * box->width;
}
