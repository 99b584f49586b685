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

bool row_is_measured(const struct row *row)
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

void contest_run_trial(struct contest *contest, const struct timed_row *timed, enum trial_kind kind)
{
    struct row *row = timed->row;
    if (!row_is_measured(row) || timed->stopped || contest_halted(contest))
        return;

    struct trial t;
    harness_before_trial(contest->harness, (size_t)(timed - contest->rows), contest->rounds);
    nvtxRangePushA(row->name);
    trial_run(&t, &contest->arena, kind, timed->strategy);
    harness_after_trial(contest->harness, t.reason.text);
    nvtxRangePop();

    if (t.status == ROW_OK && kind != TRIAL_CENSUS) {
        keep_round(&t, row);
        if (!row_series(row, contest->c->rank_by))
            trial_skip(&t, "it has no separate %s phase, which is what the benchmark ranks by",
                       contest->c->rank_by);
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

static void run_row_and_base(struct contest *contest, struct timed_row *timed,
                             struct random *random)
{
    if (timed->base) {
        const enum trial_kind kind =
            contest->rounds < STATS_LEAST_ROUNDS ? TRIAL_TIMED : TRIAL_BRIEF;
        timed->base_leads = contest->rounds % 2 ? !timed->base_leads : random_below(random, 2);
        contest_run_trial(contest, timed->base_leads ? timed->base : timed, kind);
        contest_run_trial(contest, timed->base_leads ? timed : timed->base, kind);
    } else if (!timed->strategy->is_base) {
        contest_run_trial(contest, timed, timed->kind);
    }
}

void contest_run_round(struct contest *contest, struct random *random)
{
    size_t *order = memory_new(contest->row_count, sizeof *order);
    random_order(random, order, contest->row_count);
    nvtxRangePushA("round");
    for (size_t i = 0; i < contest->row_count; i++)
        run_row_and_base(contest, &contest->rows[order[i]], random);
    nvtxRangePop();
    free(order);
    contest->rounds++;
}
