#include "tests/support/made_up.h"

#include "analysis/verdict.h"
#include "base/memory.h"
#include "base/text.h"

#include <stdlib.h>

struct result made_up_result(void)
{
    return (struct result){
        .complete = true,
        .environment = cJSON_Parse("{\"gpu\": \"Made-up GPU\", \"date\": \"2026-01-01T00:00:00Z\","
                                   "\"gpubench\": \"1.0.0\", \"emulated\": false, \"labels\": {}}"),
        .config = cJSON_CreateObject(),
    };
}

void made_up_environment(struct result *result, const char *key, const char *json)
{
    cJSON_DeleteItemFromObjectCaseSensitive(result->environment, key);
    cJSON_AddItemToObject(result->environment, key, memory_require(cJSON_Parse(json)));
}

static void add_param(struct result_case *c, const char *name, const char *value)
{
    char *end;
    struct setting param = {.name = text_copy(name), .number = strtod(value, &end)};
    if (*end)
        param.text = text_copy(value);
    else
        param.unit = text_equal(name, "size") ? UNIT_BYTES : UNIT_COUNT;
    c->params = memory_extend(c->params, c->param_count, sizeof *c->params);
    c->params[c->param_count++] = param;
}

struct result_case *made_up_case(struct result *result, const char *suite, const char *id,
                                 double bytes)
{
    result->cases = memory_extend(result->cases, result->case_count, sizeof *result->cases);
    struct result_case *c = &result->cases[result->case_count++];
    char *parts = text_copy(id), *rest = parts;
    *c = (struct result_case){.id = text_copy(id),
                              .benchmark = text_copy(strsep(&rest, "/")),
                              .suite = text_copy(suite),
                              .rank_by = text_copy("time"),
                              .bytes = bytes};
    while (rest) {
        char *value = strsep(&rest, "/");
        const char *name = strsep(&value, "=");
        if (value)
            add_param(c, name, value);
    }
    free(parts);
    return c;
}

void made_up_series(struct row *row, const char *name, double us)
{
    static const double thousandths[MADE_UP_ROUNDS] = {0, 2, -1, 4, -4, 1, -2, 0};
    for (size_t i = 0; i < row->series_count; i++)
        if (text_equal(row->series[i].name, name))
            row->series[i].round_count = 0;
    for (size_t i = 0; i < MADE_UP_ROUNDS; i++)
        row_add_round(row, name, us * (1 + thousandths[i] / 1000));
}

static struct row *fill(struct row *row, const char *name, double us)
{
    static const char *const clocks[] = {"time", "event", "submit", "first"};
    *row = (struct row){.name = text_copy(name), .verified = true};
    for (size_t i = 0; i < COUNT_OF(clocks); i++)
        made_up_series(row, clocks[i], us);
    made_up_series(row, "setup", 0);
    made_up_series(row, "teardown", 0);
    return row;
}

struct row *made_up_row(struct result_case *c, const char *name, double us)
{
    c->rows = memory_extend(c->rows, c->row_count, sizeof *c->rows);
    return fill(&c->rows[c->row_count++], name, us);
}

struct row *made_up_ceiling(struct result_case *c, double us)
{
    c->ceiling = memory_new(1, sizeof *c->ceiling);
    return fill(c->ceiling, "ceiling", us);
}

void made_up_decide(struct result *result)
{
    for (size_t i = 0; i < result->case_count; i++)
        verdict_decide(&result->cases[i], NULL, 0.02, !result_flag(result, "emulated"));
}
