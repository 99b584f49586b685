/* The managed suite's job: the host writes inputs, a kernel runs, the host reads the result. */
#pragma once

#include "kernels/field.h"
#include "measure/workload.h"
#include "suites/common/fan.h"
#include "suites/common/l2.h"
#include "suites/kernel/operands.h"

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

/* explicit-overlap cuts each array into this many slices, but none below the second size. */
enum { MANAGED_SLICES = 8, MANAGED_LEAST_SLICE_BYTES = 1 << 20 };

/* One allocation: an input or output or a part of one, or the table of pointers (an input). */
struct region {
    size_t bytes;
    bool is_output;
    size_t read_bytes; /* from its start: what the host reads of an output */

    void *host, *device; /* the strategy's */
};

/* Where a strategy's regions lie. */
enum residence {
    RESIDES_TWICE,     /* a copy on each side */
    RESIDES_ON_HOST,   /* the kernel accesses host memory over PCIe */
    RESIDES_MIGRATING, /* pages move to whoever wants them */
    RESIDES_IN_SYSTEM, /* the same, in malloc's memory */
};

struct managed_job;

/* What differs between the two kinds of kernel: those of kernels/field.h, which work page by page,
 * and those over arrays, which are the layout suite's and the plug-ins'. */
struct managed_kernel {
    /* `payload` is that of one exchange. */
    struct footprint (*footprint)(const struct value *values);

    /* Gives the job its regions. */
    bool (*prepare)(struct trial *t, const struct value *values);

    /* Before a trial, and before a checked iteration. May be null. */
    bool (*begin)(struct trial *t);
    bool (*reset)(struct trial *t);

    /* Once a strategy has placed the regions. */
    void (*bind)(struct managed_job *job);

    /* On the clock: the host's writes, one pass over the whole, and a round trip in slices. */
    void (*write_inputs)(const struct managed_job *job);
    bool (*launch)(struct trial *t);
    bool (*send_slices)(struct trial *t, const struct fan *fan);

    /* Compares all of the host's output with the right result, and gives the checksum that reading
     * it must have given. */
    bool (*check)(struct trial *t, uint64_t *checksum);
    unsigned char poison; /* what it expects where the kernel has not written */
};
extern const struct managed_kernel managed_by_pages, managed_by_arrays;

struct managed_job {
    const struct managed_kernel *kernel;
    struct field_call call;                                /* by pages */
    struct operands operands;                              /* by arrays */
    struct gpubench_array on_device[GPUBENCH_MOST_ARRAYS]; /* the same, as the kernel sees them */
    bool overwrites_output; /* every byte, so that what it held before need not reach the GPU */

    size_t passes, exchanges;
    int threads, host_threads; /* for the timed writes and reads, and for the rest */

    /* The inputs, then the outputs, then any table. */
    struct region *regions, *outputs, *table;
    size_t region_count, output_count;
    enum residence residence;
    bool migrating_strategy_ran;
    const char *shape_note, *prefetch_note; /* for the verdict, or null */

    struct l2_flusher l2;
    uint64_t seed;
    size_t exchange;    /* the one under way */
    bool kernel_ran;    /* in this trial */
    bool output_pulled; /* to the host, all of it, by poisoning or checking */
    uint64_t checksum;  /* of what the host read last */
};

extern const struct workload managed_workload;
extern const struct strategy managed_strategies[];

struct footprint managed_footprint(const struct value *values);

static inline bool managed_works_by_pages(const struct value *values)
{
    return values[MANAGED_KERNEL].number <= FIELD_TABLE;
}

static inline size_t managed_share(size_t whole, const struct value *share)
{
    return size_divide_up(size_multiply(whole, (size_t)share->number), SHARE_WHOLE);
}

/* Of the bytes from `first` to `end`: an input's go up, and those that the host reads come down. */
static inline bool region_copy(struct trial *t, const struct region *region, size_t first,
                               size_t end, cudaStream_t stream)
{
    const bool down = region->is_output;
    end = size_min(end, down ? region->read_bytes : region->bytes);
    if (first >= end)
        return true;
    char *host = (char *)region->host + first, *device = (char *)region->device + first;
    CHECK(cudaMemcpyAsync(down ? host : device, down ? device : host, end - first,
                          cudaMemcpyDefault, stream));
    return true;
}
