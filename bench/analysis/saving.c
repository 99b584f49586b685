#include "analysis/saving.h"

#include <math.h>

double saving_bound(struct stake stake, double us, bool one_call)
{
    if (stake.traced_us <= 0)
        return fmax(stake.baseline_us - us, 0);

    /* Where the trace was made, the bare calls took at least the copies' own time, and at most the
     * whole cost. The rest of that is the loop's and its framework's: it goes with the loop, and
     * otherwise shrinks no more than the calls do. */
    const double cost_us = stake.traced_us + stake.idle_us;
    const double calls_us = fmin(fmax(stake.baseline_us, stake.traced_us), cost_us);
    const double left_us = (one_call ? calls_us : cost_us) * us / stake.baseline_us;
    return fmax(fmin(cost_us - left_us, stake.exposed_us + stake.idle_us), 0);
}

bool saving_is_unexplained(struct stake stake)
{
    return stake.traced_us > 2 * stake.baseline_us;
}
