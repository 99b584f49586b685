#include "plan/draft.h"

#include "base/memory.h"
#include "plan/value.h"

enum { SMOKE_LIST_ENTRIES = 32 };

static int64_t lowered(const struct param *param, int64_t number)
{
    return param->smoke && number > param->smoke ? param->smoke : number;
}

/* A replay frees only what came before, so its start is a valid replay too. */
static void cut_list(struct draft_case *draft, const struct param *param, struct value *value)
{
    value->length = size_min(value->length, SMOKE_LIST_ENTRIES);
    draft->own_list = memory_new(value->length, sizeof *draft->own_list);
    for (size_t i = 0; i < value->length; i++)
        draft->own_list[i] = lowered(param, value->list[i]);
    value->list = draft->own_list;
}

/* False if the suite excludes the smaller case. */
static bool shrink(struct draft_case *draft)
{
    const struct suite *suite = draft->planned.benchmark->suite;
    struct value *values = draft->planned.values;
    const size_t list = grid_list(draft->grid), count = draft->grid->axis_count;
    if (list < count)
        cut_list(draft, &suite->params[list], &values[list]);
    for (size_t i = 0; i < count; i++) {
        if (suite->params[i].kind == PARAM_STREAMS && values[i].list)
            values[i].length = value_count_allocations(&values[list]);
        const int64_t number = lowered(&suite->params[i], values[i].number);
        if (number == values[i].number || !param_applies(suite->params, values, i))
            continue;
        values[i].number = number;
        draft->named |= 1U << i;
    }
    draft->grid = NULL;
    draft_name(draft, NULL);
    return !suite->excluded || !suite->excluded(values);
}

bool draft_smoke(struct plan *plan, struct error *error)
{
    struct plan_storage *storage = plan->storage;
    for (size_t i = 0; i < storage->config.entry_count; i++)
        storage->config.entries[i].measure[MEASURE_ROUNDS] = 1;

    const struct entry *served = NULL;
    for (size_t i = 0; i < storage->case_count; i++) {
        struct draft_case *draft = &storage->cases[i];
        const struct entry *entry = draft->entry;
        if (entry != served && shrink(draft))
            served = entry;
        else
            lineup_free(&draft->planned.strategies);
        if (entry != served && (i + 1 == storage->case_count || draft[1].entry != entry))
            draft_note(plan, "%s: left out: no case stays valid when made small",
                       entry->benchmark.name);
    }
    draft_compact(storage);
    if (storage->case_count == 0)
        return error_set(error, "--smoke: no case stays valid when made small");
    return draft_deduplicate(plan, error);
}
