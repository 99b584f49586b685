#include "measure/pilot.h"

#include "base/memory.h"
#include "base/units.h"
#include "measure/arena.h"
#include "plan/value.h"

#include <math.h>
#include <stdlib.h>

/* An iteration may take this long, or the case's max_time if that is longer. */
static const double least_limit_us = 5e6;

/* A shorter pilot may be mostly fixed costs, which must not be scaled up: a larger one decides. */
static const double telling_us = 250e3;

enum { FIRST_PIECES = 256, GROWTH = 8, LEAST_SCALE = 4 };

/* Lowers the values to about `most` pieces, and returns how many there are then. */
static size_t limit_pieces(const struct suite *suite, struct value *values, size_t most)
{
    for (size_t i = 0; suite->params[i].name; i++)
        if (values[i].list)
            return values[i].length = size_min(values[i].length, most);

    size_t pieces = 1;
    for (size_t i = 0; suite->params[i].name; i++) {
        if (suite->params[i].counts_pieces && param_applies(suite->params, values, i)) {
            const size_t room = most / size_max(pieces, 1);
            values[i].number = (int64_t)size_min((size_t)values[i].number, room);
            pieces *= (size_t)values[i].number;
        }
    }
    return pieces;
}

static size_t shrink(const struct plan_case *planned, struct value *values, size_t most)
{
    const struct suite *suite = planned->benchmark->suite;
    for (size_t i = 0; suite->params[i].name; i++)
        values[i] = planned->values[i];
    return limit_pieces(suite, values, most);
}

/* A replay starts with the allocations that fill a cache, and its other calls are served from
 * there. So its first iteration says nothing of a longer one. */
static bool is_replay(const struct arena *arena)
{
    for (size_t i = 0; arena->suite->params[i].name; i++)
        if (arena->values[i].list && arena->suite->params[i].kind == PARAM_REPLAY)
            return true;
    return false;
}

/* NaN if the strategy does not run. The rounds will then say why, if the device lasts until then.
 */
static double single_use_us(const struct harness *harness, struct arena *arena,
                            const struct strategy *strategy, struct row *row)
{
    struct trial t;
    trial_run(&t, arena, is_replay(arena) ? TRIAL_BRIEF : TRIAL_PILOT, strategy);
    harness_after_trial(harness, t.reason.text);
    if (t.status != ROW_OK && arena->device->lost)
        row_reject(row, t.status, t.reason.text);
    if (t.status != ROW_OK)
        return NAN;
    if (is_replay(arena))
        return trial_median(&t, METRIC_TIME);
    return trial_median(&t, METRIC_SETUP) + trial_median(&t, METRIC_FIRST) +
           trial_median(&t, METRIC_TEARDOWN);
}

static void skip_as_too_slow(struct row *row, double us)
{
    struct error reason;
    error_set(&reason, "too slow: one iteration is estimated at about %s; raise max_time to run it",
              units_time(us).text);
    row_reject(row, ROW_SKIPPED, reason.text);
}

void pilot_screen(const struct harness *harness, const struct plan_case *planned, uint64_t seed,
                  struct result_case *c)
{
    const struct suite *suite = planned->benchmark->suite;
    const double limit_us = fmax(least_limit_us, planned->benchmark->stopping.max_time_us);
    struct value values[SUITE_MAX_PARAMS] = {{0}};
    const size_t pieces = shrink(planned, values, SIZE_MAX);

    const struct lineup all = planned->strategies;
    bool *settled = memory_new(all.count, sizeof *settled), doubt = true;
    for (size_t most = FIRST_PIECES; doubt && most <= pieces / LEAST_SCALE; most *= GROWTH) {
        const double scale = (double)pieces / (double)shrink(planned, values, most);
        struct arena arena;
        const bool open = arena_open(&arena, harness->device, suite, values, seed);
        doubt = false;
        for (size_t i = 0; open && i < all.count && !harness->device->lost; i++) {
            if (settled[i] || c->rows[i].status != ROW_OK)
                continue;
            harness_before_trial(harness, i, 0);
            double us = single_use_us(harness, &arena, all.items[i], &c->rows[i]);
            /* A library may take seconds to start, once in a process. */
            if (us * scale > limit_us && us >= telling_us) {
                harness_before_trial(harness, i, 0);
                us = single_use_us(harness, &arena, all.items[i], &c->rows[i]);
            }
            const bool too_slow = us * scale > limit_us;
            if (too_slow && us >= telling_us)
                skip_as_too_slow(&c->rows[i], us * scale);
            settled[i] = !too_slow || us >= telling_us;
            doubt = doubt || !settled[i];
        }
        arena_close(&arena, &(struct error){0});
    }
    free(settled);
}
