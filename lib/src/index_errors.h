/* The words in pinned memory that a kernel sets when an index is out of range or repeated. The
 * handle and its graphs share them, since either may outlive the other. */
#pragma once

#include "base.h"

#include <stdatomic.h>

/* It lies in the pinned memory itself. */
struct index_errors {
    atomic_uint out_of_range, repeated;
    bool unguarded; /* no table's event tells when its kernels have ended */
    int device;
    atomic_size_t owners;
};

/* Allocates it, unless that has been done. */
cudaError_t gcp_index_errors_open(struct index_errors **errors, int device);

/* Keeps it alive for as long as the graph can run. */
cudaError_t gcp_index_errors_share(struct index_errors *errors, cudaGraph_t graph);

/* For the handle. Null is allowed. */
cudaError_t gcp_index_errors_release(struct index_errors *errors);
