/* A few runs set against the first, row by row: before and after, or one GPU and another. */
#pragma once

#include "analysis/sweep.h"

/* Several results may share a label. Then each case comes from the first of them that has it. */
struct overlay_run {
    const char *label;
    const struct result *result;
};

/* A benchmark transposed ("turned"), so that figures of strategies become figures of runs. `turned`
 * has a case for each row of the benchmark, with that row's id, and with its strategy as a first
 * parameter that has no name. Such a case has a row for each label, in their order. */
struct overlay_benchmark {
    const struct result *source; /* the first result that has it */
    struct result turned;

    /* For each of those cases, and in it for each label: the case that the row is from, or null. */
    const struct result_case **origins;
};

/* It points into the results. */
struct overlay {
    struct names labels;
    struct overlay_benchmark *benchmarks;
    size_t count;
    size_t unmatched; /* cases left out, since no other label has them with the same parameters */
};

/* With `with_ceilings`, a case's ceiling is taken as one more strategy. */
struct overlay overlay_of(const struct overlay_run *runs, size_t count, bool with_ceilings);
void overlay_free(struct overlay *overlay);

/* The time of a turned case's row over that of its first, with 95% bounds if both have them. Stalls
 * have a plain copy's time added. `row` may be null. */
struct estimate overlay_ratio(const struct row *row);

static inline bool overlay_has_ratio(const struct row *row)
{
    return !isnan(overlay_ratio(row).median);
}
