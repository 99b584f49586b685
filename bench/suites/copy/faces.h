/* The faces of a 3D grid as a job. One side is the grid, and on the other the faces lie end to end.
 *
 * Faces are whole, so they share the grid's edges. A byte's value goes by its place in the grid:
 * where two faces are written over each other, they bring the same bytes. */
#pragma once

#include "suites/copy/job.h"

/* Sets the job's count and bytes, and adds both sides to the footprint. `grid` is one of them. */
void faces_measure(struct copy_job *job, const struct copy_side *grid, const struct value *values,
                   struct footprint *footprint);

/* Allocates both sides, and fills in the boxes and the pieces. */
bool faces_place(struct trial *t, struct copy_job *job, struct copy_side *grid,
                 const struct value *values);
