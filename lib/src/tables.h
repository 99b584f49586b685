/* Pinned tables, which carry lists of moves to the kernel.
 *
 * A table is filled from its start by calls on one stream, and rewound only once its event shows
 * that their kernels have ended. The events are recorded as the call ends, since one between two
 * launches would keep those from overlapping. */
#pragma once

#include "base.h"

enum { MOST_TABLES = 64 };

struct table {
    struct move *moves;
    size_t used;
    cudaEvent_t event;
    unsigned long long stream; /* its id, which unlike its handle is never given twice */
    bool open;                 /* in use by the running call, and not yet behind its event */
};

struct tables {
    size_t bytes, count, capacity; /* allowed in all; the tables made, and the moves in each */
    struct table all[MOST_TABLES];
};

/* A table for the stream, with room for `wanted` moves or else for as many as can be, and at least
 * twice MOVES_AS_ARGUMENTS. If all are in flight it gives null, and seals them so that they come
 * free. So all that was written to the call's earlier tables must have been launched. */
cudaError_t gcp_tables_take(struct tables *tables, cudaStream_t stream, size_t wanted,
                            struct table **table);

/* Puts the open tables behind their events. */
cudaError_t gcp_tables_seal(struct tables *tables, cudaStream_t stream);

cudaError_t gcp_tables_free(struct tables *tables);
