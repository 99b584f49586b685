/* The part of a trace that becomes a config: one device, one window of time, within a budget. */
#pragma once

#include "trace/cost.h"

#include <stdio.h>

/* The most copies, or allocations and frees, in one benchmark. Strategies that make a call for each
 * would take minutes beyond it. */
enum { IMPORT_MAX_ENTRIES = 100000 };

enum { IMPORT_BUSIEST_DEVICE = TRACE_MAX_DEVICES };

struct import_request {
    size_t device;
    double from_us, to_us; /* from the first copy or allocation; the end is not included */
    size_t budget_bytes;   /* for each copy benchmark; 0 takes the defaults */
    bool host_pinned;      /* where the trace does not say */
};

/* What becomes one benchmark. */
struct import_list {
    const char *name;
    const char *from, *to; /* null for the replay */
    int64_t *entries;
    size_t entry_count;
    size_t pieces; /* copies or allocations */
    size_t bytes;  /* of all the copies, or alive at the peak */
    size_t budget_bytes;
    enum omission ended; /* why it takes no more entries */
    double span_us;      /* the stretch of the trace that it stands for */
    struct cost cost;    /* of all that route's copies there, within the budget or not */
};

enum { IMPORT_ROUTES = 5, IMPORT_LISTS = IMPORT_ROUTES + 1 };

struct import {
    char *file; /* the trace's name without its folder */
    const char *format;
    double last_us; /* from the first copy or allocation to the last */
    double span_us; /* from the first event of any kind to the last, within the window */
    size_t step_count;
    double step_us; /* their mean */
    bool has_kernels;
    size_t rounded_count;
    double resolution_bytes;
    size_t assumed_count; /* copies whose host memory the trace does not name */
    bool host_pinned;
    size_t device;
    char *devices;                          /* all that the trace has, as text: "0, 1" */
    struct import_list lists[IMPORT_LISTS]; /* the replay is the last; any may be empty */
    size_t never_freed;
    size_t omitted[OMISSION_KINDS];
};

/* Fails, saying what was left out, if nothing remains. Then nothing is left to free. */
bool import_make(struct import *import, const char *path, const struct import_request *request,
                 struct error *error);
void import_free(struct import *import);

void import_write_config(const struct import *import, FILE *stream);

/* What was found, left out and assumed, for a terminal. */
void import_write_summary(const struct import *import, FILE *stream);

/* "2 copies with no size", for the caller to free. */
char *import_omission_text(const struct import *import, enum omission omission);
