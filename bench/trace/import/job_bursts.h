/* The bursts of a job, once all its calls are gathered. */
#pragma once

#include "trace/import/jobs.h"

/* Reads of scalars have kernels between them, so they are grouped by the loop that they are in and
 * not by burst. With one read per step, all steps together count as one loop. */
void job_join_into_loops(struct job *job, const struct trace *trace);

/* Half of the job's weight is in bursts that are no heavier. */
struct burst job_typical_burst(struct job *job);

/* Fills in `ends_burst`. */
void jobs_mark_ends(struct jobs *jobs);
