#include "measure/neighbour.h"

#include "base/memory.h"
#include "base/units.h"
#include "measure/chain.h"
#include "measure/trial_state.h"

#include <math.h>
#include <stdlib.h>

/* The chain is this much longer than the iteration is expected to be. */
static const double spare_factor = 1.25, spare_us = 300;

/* Each miss doubles the chain. An iteration that still outlasts it after so many in a row, and
 * after so long, is taken to be waiting for it. */
enum { TELLING_MISSES = 3 };
static const double telling_us = 1e6;

/* What is known of one strategy's iterations. A first iteration can be far longer than the rest. */
struct forecast {
    const struct strategy *strategy;
    double first_us, later_us;
    size_t misses;
};

struct neighbour {
    struct chain chain;
    struct forecast *forecasts, *forecast; /* all, and the trial's */
    size_t forecast_count;
    struct random random;

    /* Of the current iteration. */
    size_t steps;
    bool weighed;
    double alone_us;
};

size_t neighbour_allowance_bytes(enum neighbour_kind kind)
{
    return kind == NEIGHBOUR_MEMORY ? 400 * MIB : kind == NEIGHBOUR_COMPUTE ? 2 * MIB : 0;
}

static cudaError_t release_forecasts(void *neighbour)
{
    return trial_free(((struct neighbour *)neighbour)->forecasts);
}

static cudaError_t release_stream(void *resource)
{
    struct arena *arena = resource;
    cudaStream_t own = arena->stream;
    arena->stream = arena->device->stream;
    return cudaStreamDestroy(own);
}

bool neighbour_open(struct trial *t, enum neighbour_kind kind)
{
    if (kind == NEIGHBOUR_NONE)
        return true;
    struct arena *arena = t->arena;
    int least;
    cudaStream_t stream;
    CHECK(cudaDeviceGetStreamPriorityRange(&least, &arena->priority));
    CHECK(trial_new_stream(t, &stream));
    arena->stream = stream;
    trial_defer(t, release_stream, arena);

    arena->neighbour = trial_memory(t, 1, sizeof *arena->neighbour);
    arena->neighbour->random.seed = arena->input_seed;
    trial_defer(t, release_forecasts, arena->neighbour);
    return chain_open(t, &arena->neighbour->chain, kind);
}

/* A pilot run only looks for strategies that are too slow to be measured at all: it needs none. */
static struct neighbour *neighbour_of(const struct trial *t)
{
    return t->kind == TRIAL_PILOT || t->stage == STAGE_WATCHED ? NULL : t->arena->neighbour;
}

bool neighbour_begin(struct trial *t)
{
    struct neighbour *n = neighbour_of(t);
    if (!n)
        return true;
    size_t i = 0;
    while (i < n->forecast_count && n->forecasts[i].strategy != t->strategy)
        i++;
    if (i == n->forecast_count)
        n->forecasts = memory_extend(n->forecasts, n->forecast_count++, sizeof *n->forecasts);
    n->forecast = &n->forecasts[i];
    n->forecast->strategy = t->strategy;
    return chain_reset(t, &n->chain);
}

bool neighbour_end(struct trial *t)
{
    const struct neighbour *n = neighbour_of(t);
    return !n || chain_check(t, &n->chain);
}

static double *expected_us(const struct trial *t, struct forecast *forecast)
{
    if (forecast->later_us == 0 && t->stage != STAGE_FIRST)
        forecast->later_us = forecast->first_us;
    return t->stage == STAGE_FIRST ? &forecast->first_us : &forecast->later_us;
}

static bool run_alone(struct trial *t, struct neighbour *n)
{
    if (!chain_start(t, &n->chain, n->steps) || !chain_finish(t, &n->chain, &n->alone_us))
        return false;
    n->chain.step_us = n->alone_us / (double)n->steps;
    return true;
}

bool neighbour_start(struct trial *t, bool weighed)
{
    struct neighbour *n = neighbour_of(t);
    if (!n)
        return true;
    const double wanted_us = spare_factor * *expected_us(t, n->forecast) + spare_us;
    n->steps = (size_t)ceil(wanted_us / n->chain.step_us);
    n->weighed = weighed;
    n->alone_us = NAN;

    /* The chain runs alone either before or after, at random, so that the cost of going first is
     * not mistaken for a stall. */
    if (weighed && random_below(&n->random, 2) && !run_alone(t, n))
        return false;
    return chain_start(t, &n->chain, n->steps);
}

/* A forecast rises at once and falls slowly, since a miss wastes more than a long chain does. */
static void learn(const struct trial *t, struct forecast *forecast)
{
    double *us = expected_us(t, forecast);
    const double last_us = t->last_use_us;
    *us = t->outlasted ? 2 * fmax(*us, last_us)
                       : fmax(last_us, fmin((*us + last_us) / 2, 2 * last_us));
    forecast->misses = t->outlasted ? forecast->misses + 1 : 0;
}

bool neighbour_stop(struct trial *t, double *stall_us)
{
    struct neighbour *n = neighbour_of(t);
    *stall_us = NAN;
    if (!n || t->stage == STAGE_SETUP)
        return true;

    const cudaError_t status = cudaEventQuery(n->chain.ended);
    double beside_us;
    if ((status != cudaErrorNotReady && !ACCEPT("cudaEventQuery", status)) ||
        !chain_finish(t, &n->chain, &beside_us))
        return false;
    t->outlasted = status == cudaSuccess;
    learn(t, n->forecast);
    if (n->forecast->misses >= TELLING_MISSES && beside_us > telling_us)
        return trial_skip(t,
                          "an iteration outlasts even %s of concurrent kernels: it synchronizes "
                          "the whole device, or waits for each of those kernels",
                          units_time(beside_us).text);

    if (n->weighed && !t->outlasted && isnan(n->alone_us) && !run_alone(t, n))
        return false;
    *stall_us = beside_us - n->alone_us;
    return true;
}
