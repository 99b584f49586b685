/* Writes events as Chrome's JSON, in the dialect that trace/read/pytorch.c reads. They are the
 * reports that a trace is given, so the file reads back as the same trace. */
#pragma once

#include "recorder/format.h"
#include "trace/read/events.h"

#include <stdio.h>

struct chrome_writer {
    FILE *stream;
    const struct trace *trace; /* whose stacks, threads and streams the events name */
    uint32_t stacks_written;
    struct numbering tracks;
};

/* Where Perfetto shows the GPU's work: under its process, on a track for each stream. */
struct track_key {
    uint32_t process, device, stream;
};

struct chrome_writer chrome_start(FILE *stream, const struct trace *trace, const char *incomplete);
void chrome_finish(struct chrome_writer *writer);

/* What a copy's event says beyond its report. */
struct copy_details {
    const char *from, *to;              /* "Pinned", "Managed", ... */
    const struct recorded_shape *shape; /* or null */
};

void chrome_write_call(struct chrome_writer *writer, const struct call_report *call,
                       struct copy_details copy);
void chrome_write_copy(struct chrome_writer *writer, const struct copy_report *copy,
                       struct track_key track);

/* A kernel, or a fill if `name` is null. */
void chrome_write_kernel(struct chrome_writer *writer, const char *name, struct timing timing,
                         uint64_t correlation, struct track_key track);
void chrome_write_range(struct chrome_writer *writer, const char *name, struct timing timing,
                        uint32_t thread);
