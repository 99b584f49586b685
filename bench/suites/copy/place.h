/* Where the pieces of a list lie on each side. The job's sides say what memory they are. */
#pragma once

#include "suites/copy/job.h"

/* Sets the job's count and bytes, and adds both sides to the footprint. */
void place_measure(struct copy_job *job, const struct value *values, struct footprint *footprint);

/* Allocates both sides and lays the pieces out in them. */
bool place_pieces(struct trial *t, struct copy_job *job, const struct value *values, uint64_t seed);

/* A new list: each shuffled side gets another order. What the sides must hold stays as it was,
 * unless the iteration will be `checked`. */
void place_again(struct copy_job *job, bool checked);
