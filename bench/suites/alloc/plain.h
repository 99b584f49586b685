/* cudaMalloc and cudaFree, or cudaMallocHost and cudaFreeHost, as the case asks. */
#pragma once

#include "suites/alloc/job.h"

/* `index` is that of the buffer that the memory is for, or ALL_BUFFERS. */
bool plain_allocate(struct trial *t, char **address, size_t bytes, size_t index);
bool plain_free(struct trial *t, char *address);
