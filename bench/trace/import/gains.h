/* What the program would gain from changes to each job: the figures of a benchmark's "traced". */
#pragma once

#include "trace/import/jobs.h"

/* By job, for the caller to free. */
struct traced *gains_of(const struct jobs *jobs);
