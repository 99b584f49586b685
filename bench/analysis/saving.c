#include "analysis/saving.h"

/* However complete the trace, a program differs from a benchmark in its caches and in what else is
 * running. */
static const double least_doubt = 0.35;

/* Calls that took this many times as long in the trace as here did something else as well. */
static const double most_explained = 8;

/* `left_us` is what the calls still take after the change. */
static double saved_us(struct site_cost cost, enum effect effect, double left_us)
{
    if (effect == EFFECT_ASYNC && cost.async_most_us > 0) {
        const double span_us = cost.gpu_us > 0 ? cost.gpu_us : cost.own_us;
        return cost.async_most_us -
               left_us * fmin(fmax(cost.async_most_us - cost.async_us, 0) / span_us, 1);
    }
    const double most_us =
        effect == EFFECT_ONE_CALL ? fmax(cost.as_one_us, cost.gain_us) : cost.gain_us;
    return most_us - cost.gain_us * left_us / cost.own_us;
}

struct estimate saving_of(struct site_cost cost, enum effect effect, double now_us,
                          double changed_us)
{
    if (cost.own_us <= 0)
        cost = (struct site_cost){.own_us = now_us, .gain_us = now_us, .doubt = cost.doubt};

    /* The program's calls took another time than the benchmark's. The change may shrink them in
     * proportion, or take just what it takes here. A program that is faster than the benchmark of
     * its own way may already have part of the change, so it is promised the less. */
    const double in_proportion = saved_us(cost, effect, cost.own_us * changed_us / now_us);
    const double as_here = saved_us(cost, effect, changed_us);
    const double least = fmax(fmin(in_proportion, as_here), 0),
                 most = fmax(fmax(in_proportion, as_here), 0);
    const double us = cost.own_us < now_us ? least : (least + most) / 2;
    const double factor = 1 + least_doubt + cost.doubt;
    /* Where the benchmark explains little of the calls' time, the rest may stay whatever is
     * changed. */
    const double sure = cost.own_us > most_explained * now_us ? fmax(now_us - changed_us, 0) : us;
    return (struct estimate){us, fmin(fmin(us / factor, least), sure), fmax(us * factor, most)};
}

bool saving_is_unexplained(struct site_cost cost, double now_us)
{
    return cost.gpu_us > 2 * now_us;
}
