/* A grid whose cases are all there is written as a grid, and any other case by case. Where the
 * strategies change from one case to the next, another benchmark of the same name begins. */
#include "plan/draft.h"

#include "base/memory.h"
#include "plan/value.h"

#include <stdio.h>
#include <stdlib.h>

static cJSON *write_number(const struct param *param, int64_t number)
{
    if (param->kind == PARAM_WORD)
        return memory_require(cJSON_CreateString(param->words[number]));
    const struct label label = value_spell(param, number);
    char *end;
    const double plain = strtod(label.text, &end);
    return memory_require(*end ? cJSON_CreateString(label.text) : cJSON_CreateNumber(plain));
}

/* As ready text: a million entries take a tenth of the memory that way. */
static cJSON *write_list(const struct param *param, const int64_t *numbers, size_t count)
{
    char *text;
    size_t length;
    FILE *stream = memory_require(open_memstream(&text, &length));
    for (size_t i = 0; i < count; i++)
        fprintf(stream, "%c%s", i ? ',' : '[', value_spell(param, numbers[i]).text);
    fputc(']', stream);
    cJSON *list = memory_require(fclose(stream) == 0 ? cJSON_CreateRaw(text) : NULL);
    free(text);
    return list;
}

static cJSON *write_axis(const struct param *param, const int64_t *numbers, size_t count)
{
    if (param_is_list(param))
        return write_list(param, numbers, count);
    if (count == 1)
        return write_number(param, numbers[0]);
    cJSON *array = cJSON_CreateArray();
    for (size_t i = 0; i < count; i++)
        cJSON_AddItemToArray(array, write_number(param, numbers[i]));
    return array;
}

static cJSON *write_params(const struct draft_case *draft, bool whole_grid)
{
    const struct param *params = draft->planned.benchmark->suite->params;
    cJSON *object = cJSON_CreateObject();
    for (size_t i = 0; params[i].name; i++) {
        if (!(draft->named >> i & 1))
            continue;
        const struct value *value = &draft->planned.values[i];
        const struct axis *axis = whole_grid ? &draft->grid->axes[i] : NULL;
        cJSON_AddItemToObjectCS(object, params[i].name,
                                axis          ? write_axis(&params[i], axis->numbers, axis->count)
                                : value->list ? write_axis(&params[i], value->list, value->length)
                                              : write_axis(&params[i], &value->number, 1));
    }
    return object;
}

/* For the cases from `draft` to `end`, which have the same entry and strategies. */
static cJSON *write_grids(const struct draft_case *draft, const struct draft_case *end)
{
    cJSON *grids = cJSON_CreateArray();
    while (draft < end) {
        const bool whole_grid = draft->grid && draft->siblings <= (size_t)(end - draft) &&
                                draft[draft->siblings - 1].grid == draft->grid;
        cJSON_AddItemToArray(grids, write_params(draft, whole_grid));
        draft += whole_grid ? draft->siblings : 1;
    }
    if (cJSON_GetArraySize(grids) > 1)
        return grids;
    cJSON *only = cJSON_DetachItemFromArray(grids, 0);
    cJSON_Delete(grids);
    return only;
}

static void add_text(cJSON *object, const struct key *key, const char *text)
{
    if (text)
        cJSON_AddItemToObjectCS(object, key->name, cJSON_CreateString(text));
}

static cJSON *write_quantities(const struct param *params, const int64_t *numbers)
{
    cJSON *object = cJSON_CreateObject();
    for (size_t i = 0; params[i].name; i++)
        if (numbers[i] >= params[i].min)
            cJSON_AddItemToObjectCS(object, params[i].name, write_number(&params[i], numbers[i]));
    return object;
}

static cJSON *write_benchmark(const struct draft_case *draft, const struct draft_case *end,
                              bool described)
{
    const struct key *keys = benchmark_keys;
    const struct benchmark *benchmark = draft->planned.benchmark;
    cJSON *object = cJSON_CreateObject(), *strategies = cJSON_CreateArray();
    add_text(object, &keys[BENCHMARK_NAME], benchmark->name);
    add_text(object, &keys[BENCHMARK_TITLE], described ? NULL : draft->entry->title);
    add_text(object, &keys[BENCHMARK_DESCRIPTION], described ? NULL : draft->entry->description);
    add_text(object, &keys[BENCHMARK_SUITE], benchmark->suite->name);
    cJSON_AddItemToObjectCS(object, keys[BENCHMARK_STRATEGIES].name, strategies);
    for (size_t i = 0; i < draft->planned.strategies.count; i++) {
        const struct strategy *strategy = draft->planned.strategies.items[i];
        cJSON_AddItemToArray(strategies, cJSON_CreateStringReference(strategy->name));
        if (strategy == benchmark->baseline)
            add_text(object, &keys[BENCHMARK_BASELINE], strategy->name);
    }
    add_text(object, &keys[BENCHMARK_RANK_BY], benchmark->rank_by);
    cJSON_AddItemToObjectCS(object, keys[BENCHMARK_MEASURE].name,
                            write_quantities(measure_params, draft->entry->measure));
    add_text(object, &keys[BENCHMARK_SITE], draft->entry->site);
    if (draft->entry->traced.given)
        cJSON_AddItemToObjectCS(object, keys[BENCHMARK_TRACED].name,
                                write_quantities(traced_params, draft->entry->traced.figures));
    cJSON_AddItemToObjectCS(object, keys[BENCHMARK_PARAMS].name, write_grids(draft, end));
    return object;
}

cJSON *draft_config(const struct plan_storage *storage)
{
    cJSON *root = memory_require(cJSON_CreateObject());
    add_text(root, &top_keys[TOP_TITLE], storage->config.title);
    add_text(root, &top_keys[TOP_DESCRIPTION], storage->config.description);
    cJSON *benchmarks = cJSON_AddArrayToObject(root, top_keys[TOP_BENCHMARKS].name);

    const struct draft_case *cases = storage->cases;
    for (size_t first = 0, end = 0; first < storage->case_count; first = end) {
        while (end < storage->case_count && cases[end].entry == cases[first].entry &&
               lineup_equal(cases[end].planned.strategies, cases[first].planned.strategies))
            end++;
        const bool described = first > 0 && cases[first - 1].entry == cases[first].entry;
        cJSON_AddItemToArray(benchmarks, write_benchmark(&cases[first], &cases[end], described));
    }
    return root;
}
