/* A ring of pinned memory for staging, and the transfers that are in flight to or from it. An
 * upload leaves its last ones in flight, and the next call on that stream goes on behind them. */
#pragma once

#include "base.h"

enum { MOST_FLIGHTS = 16 };

struct flight {
    cudaEvent_t event;
    size_t end_task;     /* it carries the tasks before this one */
    size_t end_position; /* an upload frees the ring up to here; 0 for a download */
};

/* Positions and counts only grow, and are taken modulo the sizes. */
struct ring {
    char *memory;
    size_t bytes;
    size_t head, tail; /* the bytes between them are in use */
    struct flight flights[MOST_FLIGHTS];
    size_t takeoffs, landings;
    size_t landed_tasks;
    unsigned long long stream; /* the id of the one whose calls made the flights */
};

/* Allocates it on first need. */
cudaError_t gcp_ring_open(struct ring *ring, size_t bytes);

/* Notes the flights that have landed, and gives the ring to the stream. If another stream's have
 * not after `patience_us`, it leaves the ring to that and clears `claimed`. */
cudaError_t gcp_ring_claim(struct ring *ring, cudaStream_t stream, size_t patience_us,
                           bool *claimed);

/* Marks the stream's work so far as a flight. Fewer than MOST_FLIGHTS are in the air. */
cudaError_t gcp_ring_take_off(struct ring *ring, cudaStream_t stream, size_t end_task,
                              size_t end_position);

/* Notes whether the oldest flight has landed, or waits until it has. */
cudaError_t gcp_ring_land(struct ring *ring, bool waits);

/* Waits for every flight, even after an error, and leaves the ring empty. */
cudaError_t gcp_ring_drain(struct ring *ring);

cudaError_t gcp_ring_free(struct ring *ring);
