/* The part of a trace that becomes a config: the costly sites of one device, in a window of time.
 */
#pragma once

#include "trace/import/jobs.h"
#include "trace/import/replay.h"
#include "trace/import/shape.h"

#include <stdio.h>

struct import_request {
    struct scope_request scope; /* for all devices, the busiest is taken */
    size_t budget_bytes;        /* for each benchmark; 0 takes the defaults */
    bool only_advisable; /* just the benchmarks, perhaps none, and strategies that advice can use */
};

/* What becomes one benchmark. */
struct import_item {
    const struct job *job;
    char *name;
    struct burst_shape shape;
    struct traced traced;
};

/* It points into itself, so it must stay where it is. */
struct import {
    const char *file; /* the trace's name, for people */
    struct import_request request;
    struct sites sites;
    struct jobs jobs;
    struct import_item *items;
    size_t count;
    struct replay replay, failure;
    size_t omitted[OMISSION_KINDS];
};

/* Fails, saying what was left out, if nothing makes a benchmark. Then nothing is left to free. The
 * trace and its name must outlast the import. */
bool import_make(struct import *import, const struct trace *trace, const char *file,
                 const struct import_request *request, struct error *error);
void import_free(struct import *import);

void import_write_config(const struct import *import, FILE *stream);

/* What was found, left out and assumed, for a terminal. */
void import_write_summary(const struct import *import, FILE *stream);

/* "2 copies with no size", for the caller to free. */
char *import_omission_text(const struct import *import, enum omission omission);
