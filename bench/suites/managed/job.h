/* The managed suite's job: the host writes inputs, a kernel runs, the host reads the result. */
#pragma once

#include "kernels/field.h"
#include "measure/workload.h"
#include "suites/common/l2.h"

enum managed_param {
    MANAGED_WIDTH,
    MANAGED_HEIGHT,
    MANAGED_DEPTH,
    MANAGED_KERNEL,
    MANAGED_CHUNKS,
    MANAGED_PASSES,
    MANAGED_EXCHANGES,
    MANAGED_TOUCH,
    MANAGED_READBACK,
    MANAGED_THREADS,
    MANAGED_PARAMS,
};

enum managed_phase {
    MANAGED_PHASE_WRITE,
    MANAGED_PHASE_UPLOAD,
    MANAGED_PHASE_KERNEL,
    MANAGED_PHASE_DOWNLOAD,
    MANAGED_PHASE_READ,
};

/* One allocation: a part of an input or of the output, or the table of pointers (an input). */
struct region {
    size_t bytes;
    bool is_output;
    size_t read_bytes; /* from its start: what the host reads of an output */

    void *host, *device; /* the strategy's */
};

/* Where a strategy's regions lie. */
enum residence {
    RESIDES_TWICE,     /* a copy on each side */
    RESIDES_ON_HOST,   /* the kernel reaches across the link */
    RESIDES_MIGRATING, /* pages move to whoever wants them */
    RESIDES_ADVISED,   /* the same, under advice */
    RESIDES_IN_SYSTEM, /* the same, in malloc's memory */
};

struct managed_job {
    struct field_call call;
    size_t passes, exchanges, bytes;
    int threads, host_threads; /* for the timed writes and reads, and for the rest */

    /* Each input's parts, then the output's, then any table. */
    struct region *regions, *outputs, *table;
    size_t region_count, input_count;
    enum residence residence;
    bool migrating_strategy_ran;

    struct l2_flusher l2;
    uint64_t seed;
    size_t exchange;   /* the one under way */
    uint64_t checksum; /* of what the host read last */
};

extern const struct workload managed_workload;
extern const struct strategy managed_strategies[];

struct footprint managed_footprint(const struct value *values);

/* The number of the kernel's visits that come before this page. */
static inline size_t managed_visits_before(struct field_shape shape, size_t page)
{
    return size_divide_up(page * shape.visits, shape.parts * shape.part_pages);
}
