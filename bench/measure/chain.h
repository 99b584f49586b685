/* The concurrent kernels: a chain of equal, short kernels that fill the GPU, on its own stream. */
#pragma once

#include "measure/neighbour.h"

enum { CHAIN_GRAPHS = 11 };

struct chain {
    enum neighbour_kind kind;
    cudaStream_t stream;
    cudaEvent_t began, ended;
    double step_us; /* on an otherwise idle GPU */

    unsigned blocks;
    uint32_t passes;
    void *weights;
    size_t threads;
    uint32_t *sums;          /* on the device, one for each thread */
    uint32_t *shares, *seen; /* what a step adds to each, and room to read them back */
    uint32_t steps;          /* since the sums were zeroed */

    /* Of 1, 2, 4... steps, each made when first needed. A stream takes only about a thousand single
     * launches before it holds the host up. */
    cudaGraphExec_t graphs[CHAIN_GRAPHS];
};

/* `chain` starts zeroed, and the trial releases it. */
bool chain_open(struct trial *t, struct chain *chain, enum neighbour_kind kind);

/* Queues so many steps, and returns as the first of them starts. */
bool chain_start(struct trial *t, struct chain *chain, size_t steps);

/* Waits for them, and gives the time that they took. */
bool chain_finish(struct trial *t, const struct chain *chain, double *us);

/* Renews the inputs and zeroes the sums. The second fails the trial unless they are what the steps
 * since then add up to. */
bool chain_reset(struct trial *t, struct chain *chain);
bool chain_check(struct trial *t, const struct chain *chain);
