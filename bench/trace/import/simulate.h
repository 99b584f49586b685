/* How long the traced program would take without its profiler, and with some of its calls changed.
 *
 * The host and the GPU each run ahead of the trace by some time, their gain. Time that is taken out
 * of a call adds to the host's, and out of a copy to the GPU's. Work cannot start before its call
 * is made, which holds the GPU's gain back, and a wait cannot end before the work does, which holds
 * the host's. So a saving that something else hides counts for nothing. */
#pragma once

#include "trace/import/jobs.h"

/* What becomes of one job's calls. */
struct alteration {
    bool applies;
    double left;      /* the fraction of their own time that remains */
    bool drops_loop;  /* they become one call for each burst */
    bool drops_waits; /* the host no longer waits in them */
    bool keeps_last;  /* except in the last of each burst, which stays as it is */
};

struct simulation {
    double length_us;
    double *own_us; /* by job, or null: adds its calls' time, but for waiting on other work */
};

/* `alterations` is by job. `overhead` scales the profiler's cost that is taken out: 1 as estimated.
 */
void simulate(struct simulation *simulation, const struct jobs *jobs,
              const struct alteration *alterations, double overhead);
