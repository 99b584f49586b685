/* The bursts of a job, once all its calls are gathered. */
#pragma once

#include "trace/import/jobs.h"

/* Reads of scalars have kernels between them, so their bursts give way to the loops that they are
 * in. One read in each step is a single loop: that of the steps. */
void job_join_into_loops(struct job *job, const struct trace *trace);

/* Half of the job's weight is in bursts that are no heavier. */
struct burst job_typical_burst(struct job *job);

/* Fills in `ends_burst`. */
void jobs_mark_ends(struct jobs *jobs);
