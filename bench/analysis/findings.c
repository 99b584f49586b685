#include "analysis/findings.h"

#include "analysis/crossover.h"
#include "analysis/memory.h"
#include "base/memory.h"
#include "result/emit.h"

#include <math.h>
#include <stdlib.h>

double findings_break_even(const struct result_case *c, const struct row *row,
                           const struct row *other)
{
    if (!row || !other)
        return NAN;
    /* Break-even is computed from the whole iteration's time, whatever the case is ranked on. */
    struct result_case whole = *c;
    whole.rank_by = "time";
    const double saved = row_median(other, "time") - row_median(row, "time");
    if (!(saved > 0) || !verdict_beats(&whole, row, other, USE_REPEATED))
        return NAN;
    const double owed =
        verdict_cost(c, row, USE_ONCE).median - verdict_cost(c, other, USE_ONCE).median;
    /* The two rounds of a row that was stopped early cannot prove a win, but they do give its
     * cost. */
    const bool dearer = other->outpaced || verdict_beats(c, other, row, USE_ONCE);
    return owed > 0 && dearer ? 1 + ceil(owed / saved) : NAN;
}

const struct row *findings_single_use(const struct sweep *sweep, const struct result_case *c)
{
    const struct winners repeated = sweep_winners(sweep, c, USE_REPEATED);
    for (size_t i = 0; i < repeated.count; i++)
        if (winners_include(c->verdict.once, repeated.names[i]))
            return NULL;
    return repeated.count && !c->by_memory ? sweep_winner(sweep, c, USE_ONCE) : NULL;
}

static void add_end(cJSON *crossover, const char *key, const struct result_case *c,
                    const char *param)
{
    cJSON *end = cJSON_AddObjectToObject(crossover, key);
    cJSON_AddStringToObject(end, "case", c->id);
    cJSON_AddNumberToObject(end, "value", case_param(c, param)->number);
}

static void add_crossovers(cJSON *array, const struct sweep *sweep)
{
    const struct crossovers found = crossovers_find(sweep);
    for (size_t i = 0; i < found.count; i++) {
        const struct crossover *crossover = &found.items[i];
        const char *param = sweep->axes[crossover->axis].params.items[0];
        cJSON *object = emit_item(array);
        cJSON_AddStringToObject(object, "benchmark", sweep->cases->benchmark);
        cJSON_AddStringToObject(object, "along", param);
        cJSON_AddStringToObject(object, "strategy", crossover->winner);
        cJSON_AddStringToObject(object, "overtakes", crossover->loser);
        cJSON_AddBoolToObject(object, "takes_lead", crossover->takes_lead);
        add_end(object, "before", &sweep->cases[crossover->before], param);
        add_end(object, "after", &sweep->cases[crossover->after], param);
    }
    free(found.items);
}

static void add_break_even(cJSON *array, const struct result_case *c, const struct row *row,
                           const struct row *other)
{
    const double uses = findings_break_even(c, row, other);
    if (isnan(uses))
        return;
    cJSON *object = emit_item(array);
    cJSON_AddStringToObject(object, "case", c->id);
    cJSON_AddStringToObject(object, "strategy", row->name);
    cJSON_AddStringToObject(object, "against", other->name);
    cJSON_AddNumberToObject(object, "uses", uses);
}

static void add_break_evens(cJSON *array, const struct sweep *sweep, const struct result_case *c)
{
    const struct row *winner = sweep_winner(sweep, c, USE_REPEATED);
    const struct row *baseline = case_ranked_row(c, c->verdict.baseline);
    const struct row *once = findings_single_use(sweep, c);
    if (!winner)
        return;
    for (size_t i = 0; i < c->row_count; i++)
        add_break_even(array, c, &c->rows[i], baseline);
    if (once != baseline)
        add_break_even(array, c, winner, once);
}

static void add_leanest(cJSON *array, const struct sweep *sweep, const struct result_case *c)
{
    struct winners leanest = memory_leanest(c);
    if (sweep->judged && leanest.count) {
        cJSON *object = emit_item(array);
        cJSON_AddStringToObject(object, "case", c->id);
        emit_texts(object, "winners", leanest.names, leanest.count);
    }
    winners_free(&leanest);
}

cJSON *findings_to_json(const struct result *result)
{
    cJSON *findings = emit_object();
    cJSON *crossovers = memory_require(cJSON_AddArrayToObject(findings, "crossovers"));
    cJSON *break_evens = memory_require(cJSON_AddArrayToObject(findings, "break_even"));
    cJSON *leanest = memory_require(cJSON_AddArrayToObject(findings, "least_memory"));
    for (size_t first = 0; first < result->case_count;) {
        struct sweep sweep = sweep_of(result, first, sweep_length(result, first));
        add_crossovers(crossovers, &sweep);
        FOR_EACH (c, sweep.cases, sweep.count) {
            add_break_evens(break_evens, &sweep, c);
            add_leanest(leanest, &sweep, c);
        }
        first += sweep.count;
        sweep_free(&sweep);
    }
    return findings;
}
