/* Pins a job's pageable side where it lies. */
#pragma once

#include "suites/copy/job.h"

struct in_place {
    const struct copy_job *job;
    char **mapped;        /* each block, for a kernel; null if its addresses are the host's */
    struct piece *pieces; /* room for the list in those addresses */
};

/* Skips the trial where it cannot be done. The trial undoes it. */
bool in_place_register(struct trial *t, struct in_place *in_place);

/* The pieces of this iteration, with the addresses that a kernel must use. */
const struct piece *in_place_pieces(const struct in_place *in_place);
