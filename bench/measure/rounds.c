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

enum { ROUNDS_TO_LOSE = 2 };

/* Nine rounds are the fewest whose interval can spare an outlier at each end. A row that is surely
 * this far behind by then cannot come back, and its time is better spent on the contenders. */
enum { ROUNDS_TO_REST = 9 };
static const double resting_factor = 1.2;

static const struct row *baseline_of(const struct contest *contest)
{
    const struct strategy *wanted = contest->benchmark->baseline;
    return verdict_baseline(contest->c, wanted ? wanted->name : NULL);
}

static void retire_the_hopeless(const struct contest *contest)
{
    const struct row *baseline = baseline_of(contest);
    for (size_t i = 0; i < contest->c->row_count; i++) {
        struct row *row = &contest->c->rows[i];
        if (row_in_play(row) && row != baseline)
            row->outpaced = verdict_hopeless(contest->c, row);
    }
}

static void rest_the_beaten(struct contest *contest)
{
    const struct result_case *c = contest->c;
    for (size_t i = 0; i < c->row_count; i++) {
        struct entrant *entrant = &contest->entrants[i];
        for (size_t k = 0; k < c->row_count && row_in_play(entrant->row) && !entrant->rests; k++)
            entrant->rests =
                verdict_speedup(c, &c->rows[k], entrant->row, USE_REPEATED).low > resting_factor;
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

static void play(struct contest *contest, uint64_t seed)
{
    const struct workload *workload = contest->arena.suite->workload;
    for (size_t i = 0; workload->wants_census && i < contest->c->row_count; i++)
        contest_take_turn(contest, &contest->entrants[i], TRIAL_CENSUS);

    struct random random = {.seed = seed};
    if (contest->pair_count && !contest->benchmark->stopping.rounds) {
        contest_play_pairs(contest, &random);
        return;
    }
    for (const double began_us = clock_us(); !is_over(contest, clock_us() - began_us);) {
        contest_play_round(contest, &random);
        if (contest->benchmark->stopping.rounds || contest_halted(contest))
            continue;
        if (contest->rounds == ROUNDS_TO_LOSE)
            retire_the_hopeless(contest);
        if (contest->rounds % ROUNDS_TO_REST == 0)
            rest_the_beaten(contest);
    }
}

static void enter(struct contest *contest, const struct plan_case *planned)
{
    contest->ceiling.run = planned->benchmark->suite->workload->ceiling;
    contest->entrants = memory_new(planned->strategies.count + 1, sizeof *contest->entrants);
    FOR_EACH (strategy, planned->strategies.items, planned->strategies.count) {
        struct row *row = &contest->c->rows[contest->entrant_count];
        contest->entrants[contest->entrant_count++] = (struct entrant){row, *strategy, TRIAL_TIMED};
        if (contest->arena.owner->status != ROW_OK)
            row_reject(row, contest->arena.owner->status, contest->arena.owner->reason.text);
    }
    for (size_t i = 0; i < contest->entrant_count; i++)
        for (size_t k = i; k < contest->entrant_count; k++)
            if (contest->entrants[i].strategy->base == contest->entrants[k].strategy) {
                contest->entrants[i].base = &contest->entrants[k];
                contest->pair_count++;
            }
    if (contest->c->ceiling)
        contest->entrants[contest->entrant_count++] =
            (struct entrant){contest->c->ceiling, &contest->ceiling, TRIAL_CEILING};
    const char *const *failures = contest->harness->failures;
    for (size_t i = 0; failures && i < contest->entrant_count; i++)
        if (failures[i])
            row_reject(contest->entrants[i].row, ROW_FAILED, failures[i]);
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

/* Of a case that the device did not survive, only the failures are worth keeping. */
static void keep_only_failures(struct result_case *c, cudaError_t loss)
{
    case_add_note(c, "the context was ended by %s", cudaGetErrorName(loss));
    for (size_t i = 0; i < c->row_count; i++)
        if (c->rows[i].status == ROW_OK)
            row_reject(&c->rows[i], ROW_SKIPPED, "a CUDA error ended the context");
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
    enter(&contest, planned);
    if (contest.arena.owner->status == ROW_OK)
        pilot_screen(harness, planned, seed, c);
    play(&contest, seed);
    bool sound = conclude(&contest);
    free(contest.entrants);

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
