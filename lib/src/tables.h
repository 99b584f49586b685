/* Pinned tables, which carry lists of moves to the kernel.
 *
 * A table is filled from its start by calls on one stream, and rewound only once an event shows
 * that their kernels have ended. One event serves all the tables of a call, since an event between
 * two launches would keep them from overlapping. */
#pragma once

#include "base.h"
#include "kernels.h"

struct table {
    struct move *moves;
    size_t used;
    cudaEvent_t event;
    unsigned long long stream; /* its id, which unlike its handle is never given twice */
    bool open;                 /* in use by the running call, and not yet behind an event */
    struct table *guard;       /* whose event tells when this one is free; null if it is */
    uint64_t taken;            /* when, counted in takes */
};

struct tables {
    size_t allowed_bytes;
    struct table *all;
    size_t count, most, capacity; /* tables made and allowed, and the moves in each */
    uint64_t takes, seals;
    struct table *latest_open;
};

/* A table for the call's stream, with room for `wanted` moves or else for as many as can be, and at
 * least twice MOVES_AS_ARGUMENTS. If all are in flight it waits for one of that stream's, and gives
 * null if it has none. Everything written to the call's earlier tables must have been launched. */
cudaError_t gcp_tables_take(struct tables *tables, cudaStream_t stream, size_t wanted,
                            struct table **table);

/* Puts the open tables behind an event. */
cudaError_t gcp_tables_seal(struct tables *tables, cudaStream_t stream);

cudaError_t gcp_tables_free(struct tables *tables);
