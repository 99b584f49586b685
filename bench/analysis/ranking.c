#include "analysis/ranking.h"

#include "analysis/memory.h"
#include "base/memory.h"
#include "base/text.h"

/* A row that lacks the figure goes last. */
static bool goes_before(const struct result_case *c, const struct row *row, const struct row *other)
{
    const double bytes = memory_reserved(row), others = memory_reserved(other);
    const bool wins = winners_include(c->verdict.repeated, row->name);
    if (c->by_memory && bytes != others &&
        !(wins && winners_include(c->verdict.repeated, other->name)))
        return !isnan(bytes) && !(others < bytes);
    const double us = row_median(row, c->rank_by);
    return !isnan(us) && !(row_median(other, c->rank_by) <= us);
}

struct ranking ranking_of(const struct sweep *sweep, const struct result_case *c)
{
    struct ranking ranking = {memory_new(c->row_count, sizeof *ranking.rows)};
    FOR_EACH (row, c->rows, c->row_count) {
        if (row->status != ROW_OK)
            continue;
        size_t place = ranking.count++;
        for (; sweep->judged && place > 0 && goes_before(c, row, ranking.rows[place - 1]); place--)
            ranking.rows[place] = ranking.rows[place - 1];
        ranking.rows[place] = row;
    }
    return ranking;
}

const struct row *ranking_runner_up(const struct result_case *c, struct ranking ranking)
{
    for (size_t i = 0; i < ranking.count; i++) {
        const char *name = ranking.rows[i]->name;
        if (!winners_include(c->verdict.repeated, name))
            return case_ranked_row(c, name);
    }
    return NULL;
}

struct estimate ranking_time(const struct result_case *c, const struct row *row)
{
    const struct series *series = row_series(row, c->rank_by);
    return series ? series->us : ESTIMATE_UNKNOWN;
}

static double ratio(double a, double b)
{
    return a > 0 && b > 0 ? a / b : NAN;
}

double ranking_share_of_ceiling(const struct result_case *c, const struct row *row)
{
    if (text_equal(c->rank_by, "cpu")) /* a plain copy is no upper limit for that */
        return NAN;
    const double share = verdict_speedup(c, row, c->ceiling, USE_REPEATED).median;
    return share > 0 ? share : NAN;
}

double ranking_many_cores(const struct row *row)
{
    static const double many = 2.5; /* waiting spins one core, and two under `duplex` */
    const double cores = ratio(row_median(row, "cpu"), row_median(row, "time"));
    return cores >= many ? cores : NAN;
}

double ranking_overhead(const struct row *row)
{
    return ratio(memory_reserved(row), row_counter(row, "requested_bytes"));
}

static bool is_phase(const char *name)
{
    static const char *const clocks[] = {"time",  "event",    "submit", "first",
                                         "setup", "teardown", "stall",  "cpu"};
    for (size_t i = 0; i < COUNT_OF(clocks); i++)
        if (text_equal(clocks[i], name))
            return false;
    return true;
}

struct names ranking_phases(const struct result_case *c)
{
    /* A row may lack some phases, so the order comes from the one with the most. */
    const struct row *fullest = NULL;
    for (size_t i = 0; i < c->row_count; i++)
        if (!fullest || c->rows[i].series_count > fullest->series_count)
            fullest = &c->rows[i];

    struct names phases = {0};
    for (size_t i = 0; fullest && i <= c->row_count; i++) {
        const struct row *row = i ? &c->rows[i - 1] : fullest;
        for (size_t j = 0; j < row->series_count; j++)
            if (is_phase(row->series[j].name))
                names_add(&phases, row->series[j].name);
    }
    return phases;
}
