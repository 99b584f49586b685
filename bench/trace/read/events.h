/* How a reader adds to a trace. Those that can return false check that the figures are valid. Times
 * are in microseconds, and a figure that the file does not give is NaN. */
#pragma once

#include "trace/trace.h"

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

/* From "Pinned", "Device", ...; TRACE_OTHER_MEMORY for any other name. */
enum trace_memory trace_memory_called(const char *name);

bool trace_add_copy(struct trace *trace, const struct copy_report *report, struct error *error);

/* An allocation from a framework's allocator, or a free if `bytes` is negative. */
struct heap_report {
    double time_us, address, bytes, device;
    uint32_t stack, thread, stream;
    bool at_end, is_total;
};
bool trace_add_heap_event(struct trace *trace, const struct heap_report *report,
                          struct error *error);

/* The numbers by which events name a thread and a stream. */
uint32_t trace_add_thread(struct trace *trace, uint64_t process, uint64_t id);
uint32_t trace_add_stream(struct trace *trace, uint64_t id);

/* The rest leave out, and count, an event that is not valid. */

/* Also for a memset, or a whole graph. */
void trace_add_kernel(struct trace *trace, struct timing timing, double device,
                      uint64_t correlation);

/* A function, an operator or a marked range, which may be a step. The frame may have no function,
 * if it names no place. */
void trace_add_range(struct trace *trace, struct stack_frame frame, struct timing timing,
                     uint32_t thread);

/* A call of the runtime or the driver, whatever its name. Only the first two members are needed. */
struct call_report {
    struct timing timing;
    const char *name;
    uint64_t correlation; /* unique in the trace, over all its processes */
    uint32_t thread, stream, stack;
    uint64_t bytes, address; /* of what is allocated, pinned, freed or copied */
    const struct trace_piece *pieces;
    size_t piece_count;
    enum call_kind direction; /* of a copy, where its name does not tell: CALL_UPLOAD, ... */
    bool has_sides;           /* which tell more than that */
    enum trace_memory from, to;
    double overhead_us; /* the profiler's own time, in it and since the last call, where measured */
    bool has_device;
    uint32_t device;
};
void trace_add_call(struct trace *trace, const struct call_report *report);

/* Notes that the size of the next copy is only known to within this. */
void trace_note_rounding(struct trace *trace, double resolution_bytes);
