/* What each call of a trace cost the GPU. No time is counted for two calls. */
#pragma once

#include "trace/trace.h"

struct call_cost {
    float idle_us;    /* the GPU had no work because of it */
    float after_us;   /* the part of that after it had returned */
    float gpu_us;     /* its copies ran */
    float exposed_us; /* the part of that in which no kernel did */
};

/* By call, for the caller to free. */
struct call_cost *costs_of(const struct trace *trace);
