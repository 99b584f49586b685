/* Pins a job's pageable side where it lies. */
#pragma once

#include "suites/copy/job.h"

/* The job's pieces with the addresses that a kernel must use, or null on failure. The trial undoes
 * it. */
const struct piece *in_place_register(struct trial *t);
