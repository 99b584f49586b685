/* What a profiler saw, whatever its file's format. */
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

enum { TRACE_MAX_DEVICES = 1024 };
#define TRACE_MAX_BYTES ((int64_t)1 << 40)

/* A pause between two calls that is shorter than this is the loop that makes them: an interpreter,
 * a framework's dispatch and the profiler's own cost come to tens of microseconds. */
enum { TRACE_LOOP_PAUSE_US = 100 };

enum trace_memory {
    TRACE_PAGEABLE,
    TRACE_PINNED,
    TRACE_DEVICE,
    TRACE_HOST, /* pageable or pinned: the file does not say */
    TRACE_OTHER_MEMORY,
};

/* Why something in a trace is not in its config. */
enum omission {
    OMIT_NOTHING,
    OMIT_PEER,
    OMIT_NO_SIZE,
    OMIT_ZERO_SIZE,
    OMIT_OTHER_MEMORY,
    OMIT_HOST_TO_HOST,
    OMIT_OUTSIDE_WINDOW,
    OMIT_OTHER_DEVICE,
    OMIT_OVER_BUDGET,
    OMIT_TOO_MANY,
    OMIT_HOST_HEAP,
    OMIT_NO_ADDRESS,
    OMIT_UNKNOWN_FIELDS,
    OMIT_STRAY_FREE,
    OMIT_STRAY_LINE,
    OMIT_UNREADABLE,
    OMISSION_KINDS,
};

/* The events are packed, because a large trace has millions. A duration that is not known is 0. */
struct trace_copy {
    double time_us, duration_us;
    uint64_t correlation; /* shared with its call; 0 if there is none */
    __extension__ uint64_t bytes : 41, device : 10, from : 3, to : 3, omission : 4;
};

/* An allocation, or a free if `bytes` is negative. */
struct trace_heap_event {
    double time_us;
    uint64_t address;
    int64_t bytes;
    uint32_t serial; /* orders the events of one instant */
    uint32_t device;
};

/* A kernel on its device, or a step of the application. */
struct trace_period {
    double time_us;
    float duration_us;
    uint32_t device;
};

/* The host's call that asked for a copy. It lasts until the end of a wait that follows at once. */
struct trace_call {
    double time_us;
    uint64_t correlation;
    float duration_us;
    bool copies, waits;
    uint8_t direction; /* an enum direction, where the call knows better than its copy */
};

struct trace {
    const char *format;
    struct trace_copy *copies;
    struct trace_heap_event *heap;
    struct trace_period *kernels, *steps;
    struct trace_call *calls;
    size_t copy_count, heap_count, kernel_count, step_count, call_count;
    size_t rounded_count;    /* copies whose size the file gives only roughly */
    double resolution_bytes; /* how roughly */
    bool rocm;
    size_t omitted[OMISSION_KINDS];
};

/* Tells the formats apart by content, and leaves the events in time order. The error names the
 * file and the place; on failure nothing is left to free. */
bool trace_read(struct trace *trace, const char *path, struct error *error);
void trace_free(struct trace *trace);

/* Null if the trace does not have it. */
const struct trace_call *trace_call_of(const struct trace *trace, const struct trace_copy *copy);
