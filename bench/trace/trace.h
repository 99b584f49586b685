/* What a profiler saw, whatever its file's format: the host's calls, each with its thread, stream
 * and stack, and the work that they gave the GPU. */
#pragma once

#include "base/error.h"
#include "trace/stacks.h"

enum { TRACE_MAX_DEVICES = 1024 };
#define TRACE_MAX_BYTES ((int64_t)1 << 40)

/* A pause between two calls that is shorter than this is the loop that makes them: an interpreter,
 * a framework's dispatch and the profiler's own cost come to tens of microseconds. */
enum { TRACE_LOOP_PAUSE_US = 100 };

/* Work on an idle GPU starts within this of its call's end. */
enum { TRACE_LATENCY_US = 20 };

/* The driver takes a pageable upload of up to this size at once, whatever the stream is doing. */
enum { TRACE_INLINE_UPLOAD_BYTES = 64 << 10 };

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
    OMIT_NO_RECORD,
    OMIT_OUTSIDE_WINDOW,
    OMIT_OTHER_DEVICE,
    OMIT_TOO_MANY,
    OMIT_HOST_HEAP,
    OMIT_NO_ADDRESS,
    OMIT_UNKNOWN_FIELDS,
    OMIT_STRAY_FREE,
    OMIT_STRAY_LINE,
    OMIT_UNREADABLE,
    OMISSION_KINDS,
};

enum call_kind {
    CALL_ALLOC,
    CALL_FREE,
    CALL_PIN,
    CALL_UNPIN,
    CALL_UPLOAD,
    CALL_DOWNLOAD,
    CALL_DEVICE_COPY,
    CALL_COPY, /* between hosts, or the file does not say which way */
    CALL_WAIT,
    CALL_MIGRATION,
    SITE_KINDS,

    CALL_LAUNCH = SITE_KINDS, /* of a kernel, a graph or a memset */
    CALL_OTHER,               /* gone once the trace is settled */
};

/* "alloc", "device-copy", ... */
extern const char *const call_kind_names[SITE_KINDS];

static inline bool call_is_copy(enum call_kind kind)
{
    return kind >= CALL_UPLOAD && kind <= CALL_COPY;
}

/* On the device or pinned. */
static inline bool call_allocates(enum call_kind kind)
{
    return kind == CALL_ALLOC || kind == CALL_PIN;
}

static inline bool call_frees(enum call_kind kind)
{
    return kind == CALL_FREE || kind == CALL_UNPIN;
}

#define TRACE_NO_CALL UINT32_MAX

/* The events are packed, because a large trace has millions. A duration that is not known is 0. */
struct trace_call {
    double time_us;
    float duration_us;
    float overhead_us;    /* what the profiler took in this call, and since the thread's last */
    uint64_t correlation; /* shared with its work on the GPU; 0 if there is none */
    uint64_t bytes;       /* if `sized` */
    union {
        uint64_t address;    /* of what is allocated or pinned; 0 if it is not known */
        uint32_t allocation; /* of a free or an unpin, once settled: that call, or TRACE_NO_CALL */
        struct {
            uint32_t first_piece, piece_count; /* of a copy, where addresses were recorded */
        };
    };
    uint32_t name;   /* a text, with no version suffix */
    uint32_t stack;  /* as the profiler took it at the call */
    uint32_t ranges; /* a stack of the functions, operators and ranges that enclose it in time */
    uint32_t thread, stream; /* 0 if they are not known */
    __extension__ uint32_t kind : 4, from : 3, to : 3, omission : 4, device : 10;
    __extension__ uint32_t sized : 1, has_device : 1;
    __extension__ uint32_t blocks : 1;  /* it returns only when earlier work on the GPU has ended */
    __extension__ uint32_t awaited : 1; /* a copy that the thread's next call waits for at once */
    __extension__ uint32_t
        implied : 1; /* not in the file: it stands for a copy or kernel that is */
};

/* Sets a copy's sides, and the kind and omission that follow from them. */
void call_set_sides(struct trace_call *call, enum trace_memory from, enum trace_memory to);

struct trace_piece {
    uint64_t to, from, bytes;
};

/* What the GPU did for a call. */
struct trace_work {
    double time_us;
    union {
        uint64_t correlation;
        uint32_t call; /* once settled; a kernel's may be TRACE_NO_CALL */
    };
    float duration_us;
    uint32_t device;
};

struct trace_copy {
    struct trace_work work;
    __extension__ uint64_t bytes : 41, from : 3, to : 3, omission : 4, migrates : 1;
};

/* An allocation from a framework's own allocator, or a free if `bytes` is negative. */
struct trace_heap_event {
    double time_us;
    uint64_t address;
    int64_t bytes;
    uint32_t serial; /* orders the events of one instant */
    uint32_t stack, thread, stream;
    uint16_t device;
    bool at_end;   /* no event, but a block that a snapshot found alive */
    bool is_total; /* with at_end: all that was allocated before the first event */
};

/* A function, an operator or a marked range, for as long as it ran. */
struct trace_range {
    double time_us;
    float duration_us;
    uint32_t thread;
    uint32_t frame; /* 0 for one that names no place, and only cost the profiler time */
    float overhead_us;
};

struct trace_step {
    double time_us, duration_us;
    uint32_t thread;
};

struct trace_thread {
    uint64_t process, id;
};

/* Sizes that are not known are NaN. */
struct out_of_memory {
    size_t count; /* the rest is about the last */
    double time_us;
    uint32_t device, stack, thread, stream;
    double asked_bytes, reserved_bytes, allocated_bytes, device_free_bytes;
};

enum trace_source {
    SOURCE_PYTORCH,
    SOURCE_SNAPSHOT,
    SOURCE_DATABASE,
    SOURCE_TABLE,
    SOURCE_PROFILE
};

/* Once it is settled, each list is in time order, times count from the first event, and every copy
 * has a call of its own kind. */
struct trace {
    enum trace_source source;
    bool rocm;
    bool has_calls;     /* other than implied ones */
    const char *format; /* in words */
    struct trace_call *calls;
    struct trace_piece *pieces;
    struct trace_copy *copies;
    struct trace_work *kernels; /* with memsets and graphs */
    struct trace_heap_event *heap;
    struct trace_range *ranges;
    struct trace_step *steps;
    size_t call_count, piece_count, copy_count, kernel_count, heap_count, range_count, step_count;
    struct stacks stacks;
    struct numbering threads, streams;
    struct out_of_memory out_of_memory;

    double length_us;
    double startup_us;       /* taken out of first calls, which started CUDA */
    char *incomplete;        /* why its end is missing, or null */
    size_t rounded_count;    /* copies whose size the file gives only roughly */
    double resolution_bytes; /* how roughly */
    size_t omitted[OMISSION_KINDS];
};

/* Detects the format from the content, and settles the trace. The error names the file and the
 * place; on failure nothing is left to free. */
bool trace_read(struct trace *trace, const char *path, struct error *error);

/* The same for a file that is open, and of which nothing has been taken. */
struct source;
bool trace_read_source(struct trace *trace, struct source *source, struct error *error);

/* Works out what only the whole of a trace can tell, once all its events have been added. */
void trace_settle(struct trace *trace);

void trace_free(struct trace *trace);

/* Zeros for thread 0. */
struct trace_thread trace_thread(const struct trace *trace, uint32_t thread);
