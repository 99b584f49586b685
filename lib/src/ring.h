/* The pinned staging buffer, used as a ring, and the transfers in flight to or from it. An
 * upload leaves its last ones in flight, and the next call on that stream goes on behind them. */
#pragma once

#include "plan.h"

struct transfer {
    cudaEvent_t event;
    size_t end_task;     /* it carries the tasks before this one */
    size_t end_position; /* an upload frees the ring up to here; 0 for a download */
};

/* Positions and counts only grow, and are taken modulo the sizes. */
struct ring {
    char *memory;
    size_t bytes;
    size_t head, tail; /* the bytes between them are in use */
    struct transfer transfers[MOST_TRANSFERS];
    size_t queued, ended;
    size_t ended_tasks;
    unsigned long long stream; /* the id of the one whose calls queued the transfers */
};

/* Allocates it on first need, notes the transfers that have ended, and gives it to the stream. If
 * another stream's have not after the plan's wait, it leaves it to that and clears `claimed`. */
cudaError_t gcp_ring_claim(struct ring *ring, const struct staged_plan *plan, cudaStream_t stream,
                           bool *claimed);

/* Marks the stream's work so far as a transfer. Fewer than MOST_TRANSFERS are in flight. */
cudaError_t gcp_ring_record(struct ring *ring, cudaStream_t stream, size_t end_task,
                            size_t end_position);

/* Notes whether the oldest transfer has ended, or waits until it has. */
cudaError_t gcp_ring_poll(struct ring *ring, bool waits);

/* Waits for every transfer, even after an error, and leaves the ring empty. */
cudaError_t gcp_ring_drain(struct ring *ring);

cudaError_t gcp_ring_free(struct ring *ring);
