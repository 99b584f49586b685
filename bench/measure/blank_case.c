#include "measure/blank_case.h"

#include "base/memory.h"
#include "base/text.h"
#include "measure/workload.h"
#include "plan/value.h"

static struct setting setting_of(const struct param *param, const struct value *value)
{
    static const struct {
        enum setting_unit unit;
        double per_unit;
    } numeric[] = {
        [PARAM_COUNT] = {UNIT_COUNT, 1},
        [PARAM_BYTES] = {UNIT_BYTES, 1},
        [PARAM_TIME] = {UNIT_US, 1000},
        [PARAM_SHARE] = {UNIT_PERCENT, SHARE_WHOLE / 100.0},
    };

    bool is_word = false;
    for (int64_t i = 0; param->words && param->words[i]; i++)
        is_word = is_word || value->number == i;

    struct setting setting = {.name = text_copy(param->name), .unit = UNIT_TEXT};
    if (is_word || value->list) {
        setting.text = plan_value_text(param, value);
    } else {
        setting.unit = numeric[param->kind].unit;
        setting.number = (double)value->number / numeric[param->kind].per_unit;
    }
    return setting;
}

static void add_params(struct result_case *c, const struct param *params,
                       const struct value *values)
{
    for (size_t i = 0; params[i].name; i++) {
        if (!param_applies(params, values, i))
            continue;
        c->params = memory_extend(c->params, c->param_count, sizeof *c->params);
        c->params[c->param_count++] = setting_of(&params[i], &values[i]);
    }
}

void blank_case_make(struct result_case *c, const struct plan_case *planned)
{
    const struct suite *suite = planned->benchmark->suite;
    *c = (struct result_case){
        .id = text_copy(planned->id),
        .benchmark = text_copy(planned->benchmark->name),
        .suite = text_copy(suite->name),
        .bytes = (double)suite->footprint(planned->values).payload,
    };
    case_set_ranking(c, planned->benchmark->rank_by);
    for (const struct phase *phase = suite->phases; phase->name; phase++)
        if (phase->input_phase && text_equal(phase->name, c->rank_by))
            c->input_phase = text_copy(phase->input_phase);
    add_params(c, suite->params, planned->values);

    FOR_EACH (strategy, planned->strategies.items, planned->strategies.count) {
        c->rows = memory_extend(c->rows, c->row_count, sizeof *c->rows);
        c->rows[c->row_count++] = (struct row){
            .name = text_copy((*strategy)->name),
            .summary = (*strategy)->plugin ? text_copy((*strategy)->help) : NULL,
        };
    }
    if (suite->workload->ceiling) {
        c->ceiling = memory_new(1, sizeof *c->ceiling);
        c->ceiling->name = text_copy("ceiling");
    }
}
