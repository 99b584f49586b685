/* The alloc suite's job: buffers to allocate and to free. */
#pragma once

#include "measure/workload.h"
#include "suites/alloc/lifetimes.h"

enum alloc_param {
    ALLOC_COUNT,
    ALLOC_SIZE,
    ALLOC_SIZES,
    ALLOC_MEMORY,
    ALLOC_HEAP,
    ALLOC_WORK,
    ALLOC_BUSY,
    ALLOC_THREADS,
    ALLOC_STREAMS,
    ALLOC_ALIVE,
    ALLOC_LIMIT,
    ALLOC_REPLAY,
    ALLOC_REPLAY_STREAMS,
    ALLOC_PARAMS,
};

enum alloc_memory { ALLOC_DEVICE, ALLOC_PINNED };
enum alloc_heap { ALLOC_EMPTY, ALLOC_WARM };
enum alloc_work { ALLOC_NO_WORK, ALLOC_ADD, ALLOC_FILL };
enum alloc_phase { ALLOC_PHASE_ALLOC, ALLOC_PHASE_WORK, ALLOC_PHASE_FREE };
enum alloc_counter { ALLOC_REQUESTED, ALLOC_RESERVED, ALLOC_RETAINED };

/* A strategy's untimed trials. */
struct census {
    double before, peak, after;     /* the memory in use, in bytes */
    double before_all;              /* the same before the first of them */
    size_t trials;                  /* that came before this one */
    const struct strategy *repeats; /* whose trial comes again, or null */
    void *table;                    /* device memory for census_try_buffers */
};

struct alloc_job {
    struct lifetimes life;
    bool replays, pinned, warm_heap, adds, fills;
    bool interleaves;   /* frees come between the allocations */
    size_t limit_bytes; /* 0 for none */
    uint64_t busy_ns;
    int threads, host_threads;

    cudaStream_t *streams;
    cudaEvent_t event; /* only where there are several */

    /* For `work`: the buffers' contents end to end, and what the first must come to. */
    char *input, *output, *expected;
    char *scratch; /* where pinned buffers are added up on the device */

    uint64_t seed;
    size_t uses; /* that the current trial has ended */
    struct census census;
};

extern const struct workload alloc_workload;
extern const struct strategy alloc_strategies[];

struct footprint alloc_footprint(const struct value *values);
