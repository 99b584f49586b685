/* The copies and allocations that a profiler saw, whatever its file's format. */
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

enum { TRACE_MAX_DEVICES = 1024 };
#define TRACE_MAX_BYTES ((int64_t)1 << 40)

enum trace_memory { TRACE_PAGEABLE, TRACE_PINNED, TRACE_DEVICE, TRACE_OTHER_MEMORY };

/* Why something in a trace is not in its config. */
enum omission {
    OMIT_NOTHING,
    OMIT_OUTSIDE_WINDOW,
    OMIT_OTHER_DEVICE,
    OMIT_PEER,
    OMIT_NO_SIZE,
    OMIT_ZERO_SIZE,
    OMIT_OTHER_MEMORY,
    OMIT_HOST_TO_HOST,
    OMIT_OVER_BUDGET,
    OMIT_TOO_MANY,
    OMIT_HOST_HEAP,
    OMIT_STRAY_FREE,
    OMIT_STRAY_LINE,
    OMISSION_KINDS,
};

/* Packed, because a large trace has millions. */
struct trace_copy {
    double time_us;
    __extension__ uint64_t bytes : 41, device : 10, from : 2, to : 2, omission : 4;
};

/* An allocation, or a free if `bytes` is negative. */
struct trace_heap_event {
    double time_us;
    uint64_t address;
    int64_t bytes;
    uint32_t serial; /* orders the events of one instant */
    uint32_t device;
};

struct trace {
    const char *format;
    double resolution_bytes; /* the format rounds sizes to this; 0 if they are exact */
    struct trace_copy *copies;
    size_t copy_count;
    struct trace_heap_event *heap;
    size_t heap_count;
    size_t omitted[OMISSION_KINDS];
};

/* Tells the formats apart by content, and leaves the events in time order. The error names the
 * file and the line; on failure nothing is left to free. */
bool trace_read(struct trace *trace, const char *path, struct error *error);
void trace_free(struct trace *trace);
