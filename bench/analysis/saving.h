/* From a strategy's time here to the most that it could save in an application's trace. */
#pragma once

#include <stdbool.h>

/* One kind of copy, in microseconds. */
struct stake {
    double traced_us;   /* how long the copies ran in the trace; 0 if it does not say */
    double exposed_us;  /* the part of that which no kernel hid */
    double idle_us;     /* the GPU's wait while the host issued them */
    double baseline_us; /* what the application's way takes here, for the same copies */
};

/* `us` is the strategy's time here. With `one_call` it does away with the application's loop. */
double saving_bound(struct stake stake, double us, bool one_call);

/* Whether the copies ran so much slower in the trace that how they are issued cannot be why. */
bool saving_is_unexplained(struct stake stake);
