/* The loop that every layout strategy runs: upload, the kernel's passes, download. */
#pragma once

#include "suites/layout/job.h"

struct layout {
    /* At set-up: gives an array its device memory and its view. */
    bool (*place)(struct trial *t, struct array *array);

    /* Queues the copy of one array, in either direction. */
    bool (*transfer)(struct trial *t, const struct array *array, enum cudaMemcpyKind direction);

    bool rows_allocated_alone; /* so each is aligned, whatever its length */
};

bool layout_loop(struct trial *t, const struct layout *layout);
