/* The copy suite's job: pieces, each to be moved from one side to the other. */
#pragma once

#include "measure/workload.h"
#include "suites/common/l2.h"
#include "suites/copy/pieces.h"
#include "suites/copy/side.h"
#include "suites/copy/spot.h"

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
    COPY_BESIDE,
    COPY_DUPLEX,
    COPY_PIECES,
    COPY_TO_PAGES,
    COPY_WIDTH,
    COPY_HEIGHT,
    COPY_DEPTH,
    COPY_HALO,
    COPY_FACES,
    COPY_PARAMS,
};

enum { COPY_FROM_FILE = MEMORY_DEVICE + 1 }; /* `from` is this, or a kind of memory */
enum copy_cache { COPY_WARM, COPY_COLD };
enum copy_pieces { COPY_FIXED, COPY_CHANGING };
enum copy_pages { COPY_TOUCHED, COPY_FRESH };
enum copy_faces { COPY_FACE_X, COPY_FACE_Y, COPY_FACE_Z, COPY_ALL_FACES };
enum copy_counter { COPY_COPIES };
enum { COPY_MOST_BOXES = 6 };

struct copy_job {
    struct piece *pieces; /* if `changing`, trial_next rewrites them before each iteration */
    size_t count, bytes;
    bool changing;
    struct box boxes[COPY_MOST_BOXES]; /* the same bytes again, if they are a grid's faces */
    size_t box_count;
    struct copy_side from, to;
    int threads;

    /* The rest is the workload's own: a strategy that used it would get work done without being
     * timed. */
    struct copy_job *reverse; /* under `duplex` */
    size_t run, gap;
    size_t *offsets;
    struct random dealer;
    bool dealt; /* the coming iteration has its list */
    bool cold;
    struct l2_flusher l2;
    struct spot spot;
    bool filled; /* the source holds the bytes of `seed` */
    uint64_t seed;
};

extern const struct workload copy_workload;
extern const struct strategy copy_strategies[];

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

/* Whether each piece is an allocation of its own, on either side. No copy may then span two. */
static inline bool copy_is_separate(const struct copy_job *job)
{
    return job->from.block_count > 1 || job->to.block_count > 1;
}
