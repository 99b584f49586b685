/* The copy suite's job: pieces, each to be moved from one side to the other. */
#pragma once

#include "measure/workload.h"
#include "suites/common/l2.h"
#include "suites/common/own.h"
#include "suites/common/pattern.h"
#include "suites/copy/pieces.h"
#include "suites/copy/stores.h"

enum copy_param {
    COPY_COUNT,
    COPY_SIZE,
    COPY_SIZES,
    COPY_SPREAD,
    COPY_FROM,
    COPY_TO,
    COPY_FROM_LAYOUT,
    COPY_TO_LAYOUT,
    COPY_RUN,
    COPY_GAP,
    COPY_THREADS,
    COPY_CACHE,
    COPY_PARAMS,
};

enum copy_layout { COPY_SHUFFLED, COPY_CONTIGUOUS, COPY_STRIDED, COPY_SEPARATE };
enum copy_cache { COPY_WARM, COPY_COLD };
enum copy_counter { COPY_COPIES };

/* One allocation. */
struct block {
    char *base;
    size_t bytes;
};

struct copy_side {
    enum memory_kind kind;
    struct block *blocks;
    size_t block_count;
    char *packed; /* where the pieces start if they lie in order with no gaps, or else null */
    char *ceiling_buffer;
    struct pattern pattern;
};

struct copy_job {
    struct piece *pieces;
    size_t count, bytes;
    struct copy_side from, to;
    int threads;

    struct store_trials store_trials; /* what `pipeline` has learnt of this host */

    bool cold;
    struct l2_flusher l2;
    bool filled; /* the source holds the bytes of `seed` */
    uint64_t seed;
};

extern const struct workload copy_workload;
extern const struct strategy copy_strategies[];

struct footprint copy_footprint(const struct value *values);

/* Allocates both sides and lays the pieces out in them. */
bool copy_place(struct trial *t, struct copy_job *job, const struct value *values, uint64_t seed);

/* The side in host memory, or null between two device buffers. */
static inline const struct copy_side *copy_host_side(const struct copy_job *job)
{
    if (job->from.kind != MEMORY_DEVICE)
        return &job->from;
    return job->to.kind != MEMORY_DEVICE ? &job->to : NULL;
}

static inline bool copy_is_upload(const struct copy_job *job)
{
    return job->from.kind != MEMORY_DEVICE;
}
