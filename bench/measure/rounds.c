#include "measure/rounds.h"

#include "analysis/stats.h"
#include "analysis/verdict.h"
#include "base/clock.h"
#include "base/memory.h"
#include "base/random.h"
#include "base/text.h"
#include "measure/arena.h"
#include "measure/blank_case.h"
#include "measure/contest.h"
#include "measure/pilot.h"

#include <nvtx3/nvToolsExt.h>
#include <stdlib.h>

enum { ROUNDS_TO_FAR_SLOWER = 2 };

/* Nine rounds are the fewest whose interval can spare an outlier at each end. A row that is clearly
 * this far behind by then cannot win, so it is no longer measured and the others get its time. */
enum { ROUNDS_TO_CLEARLY_SLOWER = 9 };
static const double clearly_slower_factor = 1.2;

static const struct row *baseline_of(const struct contest *contest)
{
    const struct strategy *wanted = contest->benchmark->baseline;
    return verdict_baseline(contest->c, wanted ? wanted->name : NULL);
}

static void stop_far_slower_rows(const struct contest *contest)
{
    const struct row *baseline = baseline_of(contest);
    for (size_t i = 0; i < contest->c->row_count; i++) {
        struct row *row = &contest->c->rows[i];
        if (row_is_measured(row) && row != baseline)
            row->outpaced = verdict_hopeless(contest->c, row);
    }
}

static void stop_clearly_slower_rows(struct contest *contest)
{
    const struct result_case *c = contest->c;
    for (size_t i = 0; i < c->row_count; i++) {
        struct timed_row *timed = &contest->rows[i];
        for (size_t k = 0; k < c->row_count && row_is_measured(timed->row) && !timed->stopped; k++)
            timed->stopped = verdict_speedup(c, &c->rows[k], timed->row, USE_REPEATED).low >
                             clearly_slower_factor;
    }
}

static bool is_over(const struct contest *contest, double spent_us)
{
    const struct stopping *stopping = &contest->benchmark->stopping;
    if (contest_halted(contest) || !baseline_of(contest))
        return true;
    if (stopping->rounds)
        return contest->rounds == stopping->rounds;
    return contest->rounds >= STATS_LEAST_ROUNDS &&
           (contest->rounds == VERDICT_MOST_ROUNDS || spent_us >= stopping->max_time_us ||
            verdict_precise(contest->c, stopping->precision));
}

static void run_rounds(struct contest *contest, uint64_t seed)
{
    const struct workload *workload = contest->arena.suite->workload;
    for (size_t i = 0; workload->wants_census && i < contest->c->row_count; i++)
        contest_run_trial(contest, &contest->rows[i], TRIAL_CENSUS);

    struct random random = {.seed = seed};
    if (contest->pair_count && !contest->benchmark->stopping.rounds) {
        contest_run_pairs(contest, &random);
        return;
    }
    for (const double began_us = clock_us(); !is_over(contest, clock_us() - began_us);) {
        contest_run_round(contest, &random);
        if (contest->benchmark->stopping.rounds || contest_halted(contest))
            continue;
        if (contest->rounds == ROUNDS_TO_FAR_SLOWER)
            stop_far_slower_rows(contest);
        if (contest->rounds % ROUNDS_TO_CLEARLY_SLOWER == 0)
            stop_clearly_slower_rows(contest);
    }
}

static void add_rows(struct contest *contest, const struct plan_case *planned)
{
    contest->ceiling.run = planned->benchmark->suite->workload->ceiling;
    contest->rows = memory_new(planned->strategies.count + 1, sizeof *contest->rows);
    FOR_EACH (strategy, planned->strategies.items, planned->strategies.count) {
        struct row *row = &contest->c->rows[contest->row_count];
        contest->rows[contest->row_count++] = (struct timed_row){row, *strategy, TRIAL_TIMED};
        if (contest->arena.owner->status != ROW_OK)
            row_reject(row, contest->arena.owner->status, contest->arena.owner->reason.text);
    }
    for (size_t i = 0; i < contest->row_count; i++)
        for (size_t k = i; k < contest->row_count; k++)
            if (contest->rows[i].strategy->base == contest->rows[k].strategy) {
                contest->rows[i].base = &contest->rows[k];
                contest->pair_count++;
            }
    if (contest->c->ceiling)
        contest->rows[contest->row_count++] =
            (struct timed_row){contest->c->ceiling, &contest->ceiling, TRIAL_CEILING};
    const char *const *failures = contest->harness->failures;
    for (size_t i = 0; failures && i < contest->row_count; i++)
        if (failures[i])
            row_reject(contest->rows[i].row, ROW_FAILED, failures[i]);
}

static bool timed_by_events(const struct benchmark *benchmark)
{
    for (const struct phase *phase = benchmark->suite->phases; phase->name; phase++)
        if (text_equal(phase->name, benchmark->rank_by))
            return phase->on_device;
    return text_equal(benchmark->rank_by, "event");
}

/* False if the ceiling failed. */
static bool conclude(struct contest *contest)
{
    struct result_case *c = contest->c;
    const bool ceiling_failed = c->ceiling && c->ceiling->status == ROW_FAILED;
    if (ceiling_failed)
        case_add_note(c, "the ceiling failed: %s", c->ceiling->reason);
    if (c->ceiling && !row_series(c->ceiling, c->rank_by)) {
        row_free(c->ceiling);
        free(c->ceiling);
        c->ceiling = NULL;
    }

    const struct row *baseline = baseline_of(contest);
    const struct harness *harness = contest->harness;
    verdict_decide(c, baseline ? baseline->name : NULL, contest->benchmark->stopping.precision,
                   !harness->device->emulated && !harness->smoke && !contest_halted(contest));

    const struct workload *workload = contest->arena.suite->workload;
    if (baseline && workload->summarize)
        workload->summarize(contest->arena.job, c);
    return !ceiling_failed;
}

/* If the CUDA context was lost during a case, only the failures are worth keeping. */
static void keep_only_failures(struct result_case *c, cudaError_t loss)
{
    case_add_note(c, "the CUDA context was destroyed by %s", cudaGetErrorName(loss));
    for (size_t i = 0; i < c->row_count; i++)
        if (c->rows[i].status == ROW_OK)
            row_reject(&c->rows[i], ROW_SKIPPED, "a CUDA error destroyed the context");
    free(c->verdict.baseline);
    winners_free(&c->verdict.repeated);
    winners_free(&c->verdict.once);
    winners_free(&c->verdict.gentle);
    c->verdict = (struct verdict){.speedup = ESTIMATE_UNKNOWN, .note = c->verdict.note};
}

bool rounds_measure(const struct harness *harness, const struct plan_case *planned,
                    struct result_case *c)
{
    /* From the id, so that a case has the same data whatever else is in the run. */
    uint64_t seed = harness->seed;
    for (const char *letter = planned->id; *letter; letter++)
        seed = random_at(seed, (unsigned char)*letter);

    blank_case_make(c, planned);
    struct contest contest = {.harness = harness, .benchmark = planned->benchmark, .c = c};
    nvtxRangePushA(planned->id);
    arena_open(&contest.arena, harness->device, planned->benchmark->suite, planned->values, seed);
    contest.arena.ranks_by_events = timed_by_events(planned->benchmark);
    contest.arena.hurried = harness->smoke;
    add_rows(&contest, planned);
    if (contest.arena.owner->status == ROW_OK)
        pilot_screen(harness, planned, seed, c);
    run_rounds(&contest, seed);
    bool sound = conclude(&contest);
    free(contest.rows);

    struct error reason;
    if (!arena_close(&contest.arena, &reason)) {
        case_add_note(c, "the clean-up failed: %s", reason.text);
        sound = false;
    }
    nvtxRangePop();
    if (harness->device->lost)
        keep_only_failures(c, harness->device->loss);
    for (size_t i = 0; i < c->row_count; i++)
        sound = sound && c->rows[i].status != ROW_FAILED;
    return sound && !harness->device->lost;
}
