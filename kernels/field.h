/* Element-wise kernels that work a page at a time, so that some of the pages can be left alone. */
#pragma once

#include "base/random.h"
#include "kernels/api.h"

enum { FIELD_PAGE_FLOATS = 1024 };

/* Visited pages lie together in runs of 2 MiB. A fault moves 64 KiB or more, and up to that much
 * where its neighbours fault too, so single pages spread evenly would migrate everything. */
enum { FIELD_RUN_PAGES = 512 };

#define FIELD_KELVIN 273.15F

enum field_kernel { FIELD_CONVERT, FIELD_ADD, FIELD_TABLE };

/* Floats in `parts` arrays, the last of which may be shorter. Pages are numbered through them all.
 */
struct field_shape {
    size_t floats, parts, part_floats, part_pages;
    size_t visits; /* to pages, in runs that are spread evenly over the whole */
};

struct field_page {
    size_t part, first, count; /* its floats within that part */
};

HOST_AND_DEVICE static inline size_t field_part_floats(struct field_shape shape, size_t part)
{
    return part + 1 < shape.parts ? shape.part_floats : shape.floats - part * shape.part_floats;
}

HOST_AND_DEVICE static inline struct field_page field_page_at(struct field_shape shape, size_t page)
{
    const size_t part = page / shape.part_pages,
                 first = page % shape.part_pages * FIELD_PAGE_FLOATS;
    const size_t floats = field_part_floats(shape, part),
                 left = floats > first ? floats - first : 0;
    const struct field_page found = {part, first,
                                     left < FIELD_PAGE_FLOATS ? left : (size_t)FIELD_PAGE_FLOATS};
    return found;
}

HOST_AND_DEVICE static inline size_t field_runs_in(size_t pages)
{
    return (pages + FIELD_RUN_PAGES - 1) / FIELD_RUN_PAGES;
}

HOST_AND_DEVICE static inline size_t field_page_of_visit(struct field_shape shape, size_t visit)
{
    const size_t pages = shape.parts * shape.part_pages;
    if (shape.visits == pages)
        return visit;
    const size_t place =
        visit / FIELD_RUN_PAGES * field_runs_in(pages) / field_runs_in(shape.visits);
    return place * FIELD_RUN_PAGES + visit % FIELD_RUN_PAGES;
}

/* The number of visits to the pages before this one. */
static inline size_t field_visits_before(struct field_shape shape, size_t page)
{
    const size_t places = field_runs_in(shape.parts * shape.part_pages);
    const size_t runs = field_runs_in(shape.visits), place = page / FIELD_RUN_PAGES;
    const size_t run = (place * runs + places - 1) / places; /* the first that is not before it */
    const size_t visits =
        run * FIELD_RUN_PAGES + (run * places / runs == place ? page % FIELD_RUN_PAGES : 0);
    return visits < shape.visits ? visits : shape.visits;
}

struct field_call {
    enum field_kernel kernel;
    struct field_shape shape;
    const float *a, *b;
    float *out;
    float *const *table; /* for FIELD_TABLE: each part of a, then each part of out */
};

/* Makes `count` of the visits, from the `first`. */
LAUNCHER launch_field(const struct field_call *call, size_t first, size_t count,
                      cudaStream_t stream);
