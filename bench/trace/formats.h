/* The reader of each format, and what the two share. */
#pragma once

#include "trace/source.h"
#include "trace/trace.h"

bool pytorch_read(struct trace *trace, struct source *source, struct error *error);
bool nsys_read(struct trace *trace, struct source *source, struct error *error);

/* A copy as a profiler describes it. `bytes` is NaN where it gives no size. */
struct copy_report {
    double time_us, bytes, device;
    const char *from, *to; /* "Pinned", "Device", ... */
    bool peer;
};

/* These check that the figures can be true. */
bool trace_add_copy(struct trace *trace, const struct copy_report *report, struct error *error);
bool trace_add_heap_event(struct trace *trace, double time_us, double address, double bytes,
                          double device, struct error *error);
