/* What the gate on counts judges of one trace: the same list of figures for every trace. */
#pragma once

#include "trace/sites/sites.h"

enum count_span { SPAN_STEP, SPAN_TOTAL, SPAN_PEAK };

struct trace_count {
    char id[40]; /* "step/alloc/calls", "total/pageable/bytes", "peak/pinned" */
    enum count_span span;
    bool is_bytes;
    double value;    /* NaN if the trace does not record it */
    double *by_site; /* the parts of the value */

    /* A value that can rise by chance counts only if this figure rose too. NaN for the others. */
    double witness;
};

struct counts {
    const struct sites *sites;
    struct trace_count *all;
    size_t count;
    size_t processes;
};

/* The sites are of the whole trace, and must outlast the counts. */
struct counts counts_of(const struct sites *sites);
void counts_free(struct counts *counts);
