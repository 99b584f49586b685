/* The device memory between the two hops of a copy. It serves one stream at a time. */
#pragma once

#include "plan.h"

struct device_buffer {
    char *memory;
    bool refused;              /* the device had no room, and is not asked again */
    unsigned long long stream; /* the id of the one that used it last */
    cudaEvent_t released;      /* follows that use */
    cudaEvent_t filled, emptied[MOST_SLICES];
};

/* Allocates it on first need. Clears `claimed` if there is no memory for it, or if another stream's
 * work may still use it. */
cudaError_t gcp_buffer_claim(struct device_buffer *buffer, size_t bytes, cudaStream_t stream,
                             bool *claimed);

/* All of its uses are behind the stream's work so far. */
cudaError_t gcp_buffer_release(struct device_buffer *buffer, cudaStream_t stream);

cudaError_t gcp_buffer_free(struct device_buffer *buffer);
