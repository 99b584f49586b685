#include "measure/audit.h"

#include "base/clock.h"
#include "base/units.h"

#include <math.h>

/* Less than this cannot be distinguished from the cost of synchronizing. */
static const double least_overrun_us = 8, least_overrun_share = 0.02;

/* The host can be descheduled in any one wait, but not in this many and in this fraction of all. */
enum { TELLING_OVERRUNS = 4, TELLING_ONE_IN = 2 };

static double draw_share(struct random *random)
{
    return ldexp((double)(random_next(random) >> 11), -53);
}

void audit_plan(struct audit *audit, uint64_t seed, bool whole, bool spot)
{
    audit->random = (struct random){.seed = seed};
    audit->due[AUDIT_NONE] = NAN;
    audit->due[AUDIT_WHOLE] = whole ? draw_share(&audit->random) : NAN;
    audit->due[AUDIT_SPOT] = spot ? draw_share(&audit->random) : NAN;
}

void audit_choose(struct audit *audit, double progress)
{
    for (enum audit_kind kind = AUDIT_WHOLE; kind < AUDIT_KINDS && !audit->current; kind++)
        if (audit->due[kind] < progress)
            audit->current = kind;
    audit->due[audit->current] = NAN;
}

bool audit_wants_more(const struct audit *audit, bool ranked)
{
    const bool due = !isnan(audit->due[AUDIT_WHOLE]) || !isnan(audit->due[AUDIT_SPOT]);
    return (ranked && due) || (audit->overran && audit->overruns < TELLING_OVERRUNS);
}

bool audit_streams(struct trial *t, struct audit *audit, double use_us)
{
    if (!audit->watches_streams)
        return true;

    /* No CUDA call lists a process's streams, so the whole device is synchronized. A second
     * synchronization measures what one costs on an idle device. */
    const double began_us = clock_us();
    CHECK(cudaDeviceSynchronize());
    const double idle_us = clock_us();
    CHECK(cudaDeviceSynchronize());
    const double overrun_us = (idle_us - began_us) - (clock_us() - idle_us);

    audit->overran = overrun_us > least_overrun_us + least_overrun_share * use_us;
    audit->overruns += audit->overran;
    audit->watched++;
    return audit->overruns < TELLING_OVERRUNS ||
           audit->overruns * TELLING_ONE_IN < audit->watched || !audit->overran ||
           trial_fail(t,
                      "it leaves %s of work on another stream; make the given stream wait for that "
                      "work with cudaStreamWaitEvent",
                      units_time(overrun_us).text);
}
