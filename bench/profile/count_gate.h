/* The gate on counts: whether one trace allocates, copies or waits more than another, and where. */
#pragma once

#include "compare/gate.h"
#include "profile/count_callers.h"
#include "profile/counts.h"

/* Worst first. */
enum count_change {
    COUNT_MORE,
    COUNT_UNKNOWN,
    COUNT_LESS,
    COUNT_SAME,
    COUNT_IGNORED,
    COUNT_CHANGES
};
extern const char *const count_change_names[COUNT_CHANGES];

/* A site of the new trace that adds to a figure. */
struct cause {
    const struct site *site;
    double base, value; /* its parts of the two figures */
    struct added_callers callers;
};

struct count_row {
    const struct trace_count *base, *count;
    enum count_change change;
    double threshold;
    struct cause *causes; /* of COUNT_MORE, the largest first */
    size_t cause_count;
};

struct count_comparison {
    const char *base_name, *name;
    enum gate gate;
    struct count_row *rows; /* worst first, without those that are zero or unknown in both */
    size_t row_count;
    size_t changes[COUNT_CHANGES];
    char *obstacle; /* or null: why the traces cannot be compared */
    char *note;     /* or null */
};

struct named_counts {
    const char *name;
    struct counts counts;
};

/* Both must outlast the comparison. */
struct count_comparison counts_compare(const struct named_counts *base,
                                       const struct named_counts *new,
                                       const struct compare_options *options);
void count_comparison_free(struct count_comparison *comparison);
