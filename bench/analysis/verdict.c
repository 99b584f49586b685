#include "analysis/verdict.h"

#include "analysis/memory.h"
#include "analysis/stats.h"
#include "base/memory.h"
#include "base/text.h"

#include <stdlib.h>

static const double least_gain = 1.02;
static const double hopeless_factor = 5;
static const double far_behind_factor = 2;

/* A row's cost in each round. `us` is the caller's to free. */
struct costs {
    double *us;
    size_t count;
};

static void add_series(struct costs *costs, const struct series *series)
{
    if (!series)
        return;
    costs->count = size_min(costs->count, series->round_count);
    for (size_t i = 0; i < costs->count; i++)
        costs->us[i] += series->rounds[i];
}

static const char *series_of(const struct result_case *c, enum use use)
{
    return use == USE_ONCE ? "first" : use == USE_GENTLE ? "stall" : c->rank_by;
}

static double median_time(const struct row *row)
{
    const struct series *time = row_series(row, "time");
    return time ? stats_median(time->rounds, time->round_count) : NAN;
}

static double best_time(const struct result_case *c)
{
    double us = NAN;
    FOR_EACH (row, c->rows, c->row_count)
        us = fmin(us, median_time(row));
    return us;
}

double verdict_offset_us(const struct result_case *c, const char *series)
{
    if (!series_is_signed(series))
        return 0;
    return row_series(c->ceiling, "time") ? median_time(c->ceiling) : best_time(c);
}

static struct costs measured_costs(const struct result_case *c, const struct row *row, enum use use)
{
    const struct series *series = row_series(row, series_of(c, use));
    const size_t count = series ? series->round_count : 0;
    struct costs costs = {memory_new(count, sizeof(double)), count};
    add_series(&costs, series);
    if (use == USE_ONCE) {
        add_series(&costs, row_series(row, "setup"));
        add_series(&costs, row_series(row, "teardown"));
    }
    return costs;
}

/* As they are compared. */
static struct costs costs_of(const struct result_case *c, const struct row *row, enum use use)
{
    const struct costs costs = measured_costs(c, row, use);
    const double offset_us = verdict_offset_us(c, series_of(c, use));
    for (size_t i = 0; i < costs.count; i++)
        costs.us[i] = fmax(costs.us[i] + offset_us, 0);
    return costs;
}

static struct estimate estimate_and_free(struct costs costs)
{
    const struct estimate cost = stats_estimate(costs.us, costs.count);
    free(costs.us);
    return cost;
}

static struct estimate compared_cost(const struct result_case *c, const struct row *row,
                                     enum use use)
{
    return estimate_and_free(costs_of(c, row, use));
}

struct estimate verdict_cost(const struct result_case *c, const struct row *row, enum use use)
{
    return estimate_and_free(measured_costs(c, row, use));
}

static struct estimate paired_ratio(const struct result_case *c, const struct row *row,
                                    const struct row *other, enum use use)
{
    const struct costs own = costs_of(c, row, use), others = costs_of(c, other, use);
    const struct estimate ratio = stats_ratio(others.us, own.us, size_min(own.count, others.count));
    free(own.us);
    free(others.us);
    return ratio;
}

struct estimate verdict_speedup(const struct result_case *c, const struct row *row,
                                const struct row *other, enum use use)
{
    const struct estimate ratio = paired_ratio(c, row, other, use);
    if (isinf(ratio.median) || series_is_signed(series_of(c, use)))
        return ESTIMATE_UNKNOWN;
    return isinf(ratio.high) ? (struct estimate){ratio.median, NAN, NAN} : ratio;
}

bool verdict_beats(const struct result_case *c, const struct row *row, const struct row *other,
                   enum use use)
{
    const struct estimate ratio = paired_ratio(c, row, other, use);
    if (ratio.low > 1 && ratio.median >= least_gain)
        return true;
    return other->outpaced && compared_cost(c, other, use).median >
                                  far_behind_factor * compared_cost(c, row, use).median;
}

struct row_cost {
    const struct row *row;
    struct estimate cost;
};

/* Fills `ranking`, which has room for every row, with those that have a cost, cheapest first. */
static size_t rank(const struct result_case *c, enum use use, struct row_cost *ranking)
{
    size_t count = 0;
    for (size_t i = 0; i < c->row_count; i++) {
        const struct row_cost candidate = {&c->rows[i], compared_cost(c, &c->rows[i], use)};
        if (isnan(candidate.cost.median))
            continue;
        size_t place = count++;
        for (; place > 0 && ranking[place - 1].cost.median > candidate.cost.median; place--)
            ranking[place] = ranking[place - 1];
        ranking[place] = candidate;
    }
    return count;
}

/* The rows that no cheaper row beats, cheapest first, for the caller to free. Asking only the
 * cheaper ones means that wins cannot go round in a circle and leave nobody. */
static struct row_cost *unbeaten_rows(const struct result_case *c, enum use use, size_t *count)
{
    struct row_cost *ranking = memory_new(c->row_count, sizeof *ranking);
    struct row_cost *unbeaten = memory_new(c->row_count, sizeof *unbeaten);
    const size_t ranked = rank(c, use, ranking);
    *count = 0;
    for (size_t i = 0; i < ranked; i++) {
        bool beaten = false;
        for (size_t j = 0; j < i && !beaten; j++)
            beaten = verdict_beats(c, ranking[j].row, ranking[i].row, use);
        if (!beaten)
            unbeaten[(*count)++] = ranking[i];
    }
    free(ranking);
    return unbeaten;
}

static bool far_behind(const struct result_case *c, const struct row *row, enum use use)
{
    const struct costs costs = costs_of(c, row, use);
    double best_round = NAN, best_row = NAN;
    for (size_t i = 0; i < costs.count; i++)
        best_round = fmin(best_round, costs.us[i]);
    for (size_t i = 0; i < c->row_count; i++)
        best_row = fmin(best_row, compared_cost(c, &c->rows[i], use).median);
    free(costs.us);
    return best_round > hopeless_factor * best_row;
}

bool verdict_hopeless(const struct result_case *c, const struct row *row)
{
    return far_behind(c, row, USE_REPEATED) && far_behind(c, row, USE_ONCE);
}

/* Stopping at the first interval that happens to be narrow would favour those that miss the median.
 * So the width that the rounds' spread predicts must be small enough as well. */
static bool is_precise(const struct result_case *c, const struct row_cost *candidate,
                       double precision)
{
    static const double errors_in_half_width = 2.5;
    const struct series *series = row_series(candidate->row, c->rank_by);
    const double seen = (candidate->cost.high - candidate->cost.low) / 2;
    const double predicted =
        errors_in_half_width * stats_median_error(series->rounds, series->round_count);
    return seen <= precision * candidate->cost.median &&
           predicted <= precision * candidate->cost.median;
}

bool verdict_precise(const struct result_case *c, double precision)
{
    if (c->by_memory) /* which is counted, and has no interval */
        return true;
    size_t count;
    struct row_cost *unbeaten = unbeaten_rows(c, USE_REPEATED, &count);
    bool precise = true;
    /* A row that was stopped early gets no more rounds, so waiting for it would never end. */
    for (size_t i = 0; precise && i < count; i++)
        precise = unbeaten[i].row->outpaced || is_precise(c, &unbeaten[i], precision);
    free(unbeaten);
    return precise;
}

static void name_winners(struct winners *winners, const struct result_case *c, enum use use)
{
    size_t count;
    struct row_cost *unbeaten = unbeaten_rows(c, use, &count);
    bool enough_rounds = false;
    for (size_t i = 0; i < count; i++)
        enough_rounds |= !isnan(unbeaten[i].cost.low);
    for (size_t i = 0; enough_rounds && i < count; i++)
        winners_add(winners, unbeaten[i].row->name);
    free(unbeaten);
}

struct winners verdict_fastest(const struct result_case *c)
{
    struct winners winners = {0};
    name_winners(&winners, c, USE_REPEATED);
    return winners;
}

struct winners verdict_gentlest(const struct result_case *c)
{
    struct winners tied = {0}, winners = {0};
    name_winners(&tied, c, USE_GENTLE);
    double best_us = NAN;
    for (size_t i = 0; i < tied.count; i++)
        best_us = fmin(best_us, median_time(case_row(c, tied.names[i])));
    for (size_t i = 0; i < tied.count; i++)
        if (median_time(case_row(c, tied.names[i])) <= VERDICT_GENTLE_SLACK * best_us)
            winners_add(&winners, tied.names[i]);
    winners_free(&tied);
    return winners;
}

static void estimate_series(struct row *row)
{
    for (size_t i = 0; row && i < row->series_count; i++)
        row->series[i].us = stats_estimate(row->series[i].rounds, row->series[i].round_count);
}

const struct row *verdict_baseline(const struct result_case *c, const char *name)
{
    const struct row *named = case_row(c, name);
    if (named && named->status == ROW_OK)
        return named;
    FOR_EACH (row, c->rows, c->row_count)
        if (row->status == ROW_OK)
            return row;
    return NULL;
}

void verdict_decide(struct result_case *c, const char *baseline, double precision, bool real)
{
    estimate_series(c->ceiling);
    for (size_t i = 0; i < c->row_count; i++)
        estimate_series(&c->rows[i]);

    struct verdict *verdict = &c->verdict;
    const struct row *base = verdict_baseline(c, baseline);
    free(verdict->baseline);
    winners_free(&verdict->repeated);
    winners_free(&verdict->once);
    winners_free(&verdict->gentle);
    verdict->baseline = base ? text_copy(base->name) : NULL;
    verdict->precise = verdict_precise(c, precision);
    verdict->speedup = ESTIMATE_UNKNOWN;
    if (!real)
        return;
    verdict->repeated = c->by_memory ? memory_leanest(c) : verdict_fastest(c);
    name_winners(&verdict->once, c, USE_ONCE);
    verdict->gentle = verdict_gentlest(c);
    if (verdict->repeated.count > 0)
        verdict->speedup =
            verdict_speedup(c, case_row(c, verdict->repeated.names[0]), base, USE_REPEATED);
}
