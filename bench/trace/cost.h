/* What each kind of copy cost the application in its trace. */
#pragma once

#include "trace/scope.h"
#include "trace/spans.h"

/* What the copies are set against. Times are counted from the scope's origin. */
struct backdrop {
    const struct trace *trace;
    const struct scope *scope;
    struct span extent; /* from the first event to the last, within the window */
    struct spans kernels, busy, steps;
    size_t step_count;
};

struct backdrop backdrop_of(const struct trace *trace, const struct scope *scope);
void backdrop_free(struct backdrop *backdrop);

struct copy_time {
    double us;         /* while one of the copies ran */
    double exposed_us; /* the part of that in which no kernel did */
    double idle_us;    /* while the host was issuing them, and the GPU did nothing at all */
};

struct cost {
    size_t count, bytes;
    struct copy_time whole, per_step;
    bool blocking; /* the host waited for most of them, one by one */
};

struct cost cost_of(const struct backdrop *backdrop, struct route route);
