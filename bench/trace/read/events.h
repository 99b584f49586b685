/* How a reader adds to a trace. Those that return false check that the figures can be true. Times
 * are in microseconds, and a figure that the file does not give is NaN. */
#pragma once

#include "trace/trace.h"

enum direction { DIRECTION_UNKNOWN, DIRECTION_UP, DIRECTION_DOWN, DIRECTION_DEVICE };

struct timing {
    double time_us, duration_us;
};

/* A copy as a profiler describes it. */
struct copy_report {
    struct timing timing;
    double bytes, device;
    const char *name;      /* holds the direction: "HtoD", "Host-to-Device", ... */
    const char *from, *to; /* "Pinned", "Device", ..., or empty */
    uint64_t correlation;
};

bool trace_add_copy(struct trace *trace, const struct copy_report *report, struct error *error);
bool trace_add_heap_event(struct trace *trace, double time_us, double address, double bytes,
                          double device, struct error *error);

/* The rest only tell what the copies cost, so one that cannot be true is counted and left out. */
void trace_add_kernel(struct trace *trace, struct timing timing, double device);

/* Takes a range that the application has marked, if its name is a step's. */
void trace_add_range(struct trace *trace, const char *name, struct timing timing);

/* Takes a call of the runtime or the driver, if its name is that of a copy or a wait. */
void trace_add_call(struct trace *trace, const char *name, struct timing timing,
                    uint64_t correlation, enum direction direction);

/* Notes that the size of the next copy is only known to within this. */
void trace_note_rounding(struct trace *trace, double resolution_bytes);

/* Makes the copy's sides fit the direction, but keeps what is known of them. */
void copy_set_direction(struct trace_copy *copy, enum direction direction);
