/* The rows of one call, and their checks. */
#pragma once

#include "call.h"

/* One pool and its list. */
struct side_rows {
    char *base;
    size_t rows, pitch;
    struct gpucopy_index index;
    size_t first; /* the number of the list's first entry, if it is a part */
};

struct row_job {
    struct call *call;
    struct side_rows sides[2];
    size_t bytes, count;
};

static inline size_t index_bytes(const struct side_rows *side)
{
    return side->index.type == GPUCOPY_INT64 ? sizeof(int64_t) : sizeof(int32_t);
}

static inline bool is_on_device(const struct side_rows *side)
{
    return side->index.list && side->index.memory == GPUCOPY_DEVICE;
}

/* A negative index comes out larger than any pool. */
static inline uint64_t index_at(const struct side_rows *side, size_t i)
{
    if (!side->index.list)
        return i;
    if (side->index.type == GPUCOPY_INT64)
        return (uint64_t)((const int64_t *)side->index.list)[i - side->first];
    return (uint64_t)((const int32_t *)side->index.list)[i - side->first];
}

static inline char *row_at(const struct side_rows *side, size_t i)
{
    return side->base + index_at(side, i) * side->pitch;
}

/* For a move: the row's address, or its offset among the call's rows if the kernel looks it up. */
static inline uint64_t row_for_kernel(const struct row_job *job, const struct pool *pool,
                                      enum side side, size_t i)
{
    return pool->base ? i * job->bytes : (uintptr_t)row_at(&job->sides[side], i);
}

/* Checks the description, which is not empty, its memory, and the indices on the host. */
cudaError_t gcp_row_job_make(struct row_job *job, struct call *call,
                             const struct gpucopy_row_copy *rows);
