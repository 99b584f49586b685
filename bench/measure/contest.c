#include "measure/contest.h"

#include "analysis/stats.h"
#include "base/memory.h"
#include "measure/interrupt.h"

#include <nvtx3/nvToolsExt.h>
#include <stdlib.h>

static const char *const clock_names[METRIC_PHASES] = {
    [METRIC_TIME] = "time",   [METRIC_EVENT] = "event", [METRIC_SUBMIT] = "submit",
    [METRIC_FIRST] = "first", [METRIC_SETUP] = "setup", [METRIC_TEARDOWN] = "teardown",
    [METRIC_STALL] = "stall", [METRIC_CPU] = "cpu",
};

bool contest_halted(const struct contest *contest)
{
    return interrupt_signal() || contest->harness->device->lost;
}

bool row_in_play(const struct row *row)
{
    return row->status == ROW_OK && !row->outpaced;
}

static void keep_round(const struct trial *t, struct row *row)
{
    for (size_t i = 0; i < METRIC_COUNT; i++)
        if (t->samples[i].count > 0)
            row_add_round(row,
                          i < METRIC_PHASES ? clock_names[i]
                                            : t->arena->suite->phases[i - METRIC_PHASES].name,
                          trial_median(t, i));
}

void contest_take_turn(struct contest *contest, const struct entrant *entrant, enum trial_kind kind)
{
    struct row *row = entrant->row;
    if (!row_in_play(row) || entrant->rests || contest_halted(contest))
        return;

    struct trial t;
    harness_before_trial(contest->harness, (size_t)(entrant - contest->entrants), contest->rounds);
    nvtxRangePushA(row->name);
    trial_run(&t, &contest->arena, kind, entrant->strategy);
    harness_after_trial(contest->harness, t.reason.text);
    nvtxRangePop();

    if (t.status == ROW_OK && kind != TRIAL_CENSUS) {
        keep_round(&t, row);
        if (!row_series(row, contest->c->rank_by))
            trial_skip(&t, "has no %s phase of its own to be ranked by", contest->c->rank_by);
    }
    if (t.status != ROW_OK) {
        row_reject(row, t.status, t.reason.text);
        return;
    }
    row->verified = kind != TRIAL_CEILING;
    for (size_t i = 0; contest->arena.suite->counters[i].name; i++)
        if (t.counted[i])
            row_set_counter(row, contest->arena.suite->counters[i].name, t.counters[i]);
}

static void take_turns(struct contest *contest, struct entrant *entrant, struct random *random)
{
    if (entrant->base) {
        const enum trial_kind kind =
            contest->rounds < STATS_LEAST_ROUNDS ? TRIAL_TIMED : TRIAL_BRIEF;
        entrant->base_leads = contest->rounds % 2 ? !entrant->base_leads : random_below(random, 2);
        contest_take_turn(contest, entrant->base_leads ? entrant->base : entrant, kind);
        contest_take_turn(contest, entrant->base_leads ? entrant : entrant->base, kind);
    } else if (!entrant->strategy->is_base) {
        contest_take_turn(contest, entrant, entrant->kind);
    }
}

void contest_play_round(struct contest *contest, struct random *random)
{
    size_t *order = memory_new(contest->entrant_count, sizeof *order);
    random_order(random, order, contest->entrant_count);
    nvtxRangePushA("round");
    for (size_t i = 0; i < contest->entrant_count; i++)
        take_turns(contest, &contest->entrants[order[i]], random);
    nvtxRangePop();
    free(order);
    contest->rounds++;
}
