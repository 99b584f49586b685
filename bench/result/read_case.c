#include "result/read_case.h"

#include "base/json.h"
#include "base/memory.h"
#include "base/text.h"
#include "result/shape.h"

typedef bool read_item(void *owner, const cJSON *item, struct error *error);

/* Reads every item of the list or object under `key`, and names the one that is wrong. */
static bool read_each(void *owner, const cJSON *parent, const char *key, read_item *read,
                      struct error *error)
{
    const cJSON *container = json_member(parent, key), *item;
    size_t index = 0;
    cJSON_ArrayForEach (item, container) {
        if (index == RESULT_MOST_NAMES)
            return error_set(error, "%s: more than %d entries", key, RESULT_MOST_NAMES);
        if (!read(owner, item, error))
            return item->string ? error_locate(error, "%s.%s", key, item->string)
                                : error_locate(error, "%s[%zu]", key, index);
        index++;
    }
    return true;
}

static const char *text_at(const cJSON *object, const char *key, const char *fallback)
{
    const char *text = cJSON_GetStringValue(json_member(object, key));
    return text ? text : fallback;
}

static double number_at(const cJSON *object, const char *key)
{
    return cJSON_GetNumberValue(json_member(object, key));
}

static bool read_word(const char *word, const char *const *words, const char *what, size_t *index,
                      struct error *error)
{
    struct nearest nearest = {.typed = word};
    for (*index = 0; words[*index]; ++*index) {
        if (text_equal(word, words[*index]))
            return true;
        nearest_offer(&nearest, words[*index]);
    }
    return nearest_reject(&nearest, what, error);
}

static bool read_estimate(struct estimate *estimate, const cJSON *json, enum shape shape,
                          struct error *error)
{
    const struct member members[] = {{"median", shape}, {"low", shape}, {"high", shape}, {NULL}};
    *estimate = (struct estimate){number_at(json, "median"), number_at(json, "low"),
                                  number_at(json, "high")};
    return shape_check_members(json, members, error);
}

static bool read_series(void *owner, const cJSON *json, struct error *error)
{
    const enum shape shape = series_is_signed(json->string) ? SHAPE_NUMBER : SHAPE_AMOUNT;
    const struct member members[] = {{"median", shape, true}, {"rounds", SHAPE_LIST, true}, {NULL}};
    struct row *row = owner;
    if (!shape_check_members(json, members, error))
        return false;

    const cJSON *rounds = json_member(json, "rounds"), *round;
    if (!rounds->child)
        return error_set(error, "has no rounds");
    cJSON_ArrayForEach (round, rounds) {
        if (!shape_check(round, shape, error))
            return error_locate(error, "every round");
        row_add_round(row, json->string, round->valuedouble);
    }
    return read_estimate(&row->series[row->series_count - 1].us, json, shape, error);
}

static bool read_counter(void *row, const cJSON *json, struct error *error)
{
    row_set_counter(row, json->string, cJSON_GetNumberValue(json));
    return cJSON_IsNull(json) || shape_check(json, SHAPE_NUMBER, error);
}

static bool read_figures(struct row *row, const cJSON *json, struct error *error)
{
    static const struct member members[] = {
        {"us", SHAPE_OBJECT, true}, {"counters", SHAPE_OBJECT}, {NULL}};
    return shape_check_members(json, members, error) &&
           read_each(row, json, "us", read_series, error) &&
           read_each(row, json, "counters", read_counter, error) &&
           (row_series(row, "time") || error_set(error, "us: \"time\" is missing"));
}

static bool read_row(void *owner, const cJSON *json, struct error *error)
{
    static const struct member members[] = {{"name", SHAPE_TEXT, true},
                                            {"status", SHAPE_TEXT, true},
                                            {"reason", SHAPE_TEXT},
                                            {"verified", SHAPE_FLAG},
                                            {"outpaced", SHAPE_FLAG},
                                            {"summary", SHAPE_TEXT},
                                            {NULL}};
    struct result_case *c = owner;
    size_t status;
    if (!shape_check_members(json, members, error) ||
        !read_word(text_at(json, "status", ""), row_status_names, "status", &status, error))
        return false;
    const char *name = text_at(json, "name", "");
    if (!*name || strchr(name, '/'))
        return error_set(error, "a strategy's name must not be empty or contain a slash");
    if (case_row(c, name))
        return error_set(error, "two strategies are named \"%s\"", name);

    c->rows = memory_extend(c->rows, c->row_count, sizeof *c->rows);
    struct row *row = &c->rows[c->row_count++];
    row->name = text_copy(name);
    const char *summary = text_at(json, "summary", NULL);
    row->summary = summary ? text_copy(summary) : NULL;
    if (status != ROW_OK) {
        row_reject(row, (enum row_status)status, text_at(json, "reason", "no reason recorded"));
        return true;
    }
    row->verified = cJSON_IsTrue(json_member(json, "verified"));
    row->outpaced = cJSON_IsTrue(json_member(json, "outpaced"));
    return read_figures(row, json, error);
}

static bool read_param(void *owner, const cJSON *json, struct error *error)
{
    struct result_case *c = owner;
    c->params = memory_extend(c->params, c->param_count, sizeof *c->params);
    struct setting *param = &c->params[c->param_count++];
    param->name = text_copy(json->string);
    if (cJSON_IsString(json)) {
        param->text = text_copy(json->valuestring);
        return true;
    }
    param->unit = UNIT_COUNT;
    param->number = cJSON_GetNumberValue(json);
    return shape_check(json, SHAPE_AMOUNT, error) || error_locate(error, "unless it is text");
}

static bool read_units(struct result_case *c, const cJSON *units, struct error *error)
{
    for (size_t i = 0; i < c->param_count; i++) {
        struct setting *param = &c->params[i];
        size_t index;
        if (param->unit == UNIT_TEXT)
            continue;
        if (!read_word(text_at(units, param->name, "count"), setting_unit_names + UNIT_COUNT,
                       "unit", &index, error))
            return error_locate(error, "units.%s", param->name);
        param->unit = (enum setting_unit)(UNIT_COUNT + index);
    }
    return true;
}

static bool read_ceiling(struct result_case *c, const cJSON *json, struct error *error)
{
    if (!cJSON_IsObject(json))
        return true;
    c->ceiling = memory_new(1, sizeof *c->ceiling);
    c->ceiling->name = text_copy("ceiling");
    return read_figures(c->ceiling, json, error) || error_locate(error, "ceiling");
}

static bool ran(const struct result_case *c, const char *name)
{
    const struct row *row = case_row(c, name);
    return row && row->status == ROW_OK;
}

/* A file from which rows were filtered out can still be read, but a verdict that names those rows
 * is dropped. */
static bool read_winners(struct winners *winners, const struct result_case *c, const cJSON *json,
                         struct error *error)
{
    static const struct member members[] = {{"winners", SHAPE_TEXTS}, {NULL}};
    if (cJSON_IsObject(json) && !shape_check_members(json, members, error))
        return false;
    const cJSON *names = json_member(json, "winners"), *name;
    cJSON_ArrayForEach (name, names) {
        if (!c->verdict.baseline || !ran(c, name->valuestring) || winners->count == c->row_count) {
            winners_free(winners);
            break;
        }
        winners_add(winners, name->valuestring);
    }
    return true;
}

static bool read_verdict(struct result_case *c, const cJSON *json, struct error *error)
{
    static const struct member members[] = {{"baseline", SHAPE_TEXT},
                                            {"speedup", SHAPE_OBJECT},
                                            {"once", SHAPE_OBJECT},
                                            {"gentle", SHAPE_OBJECT},
                                            {"precise", SHAPE_FLAG},
                                            {"note", SHAPE_TEXT},
                                            {NULL}};
    struct verdict *verdict = &c->verdict;
    if (cJSON_IsObject(json) && !shape_check_members(json, members, error))
        return false;

    const char *baseline = text_at(json, "baseline", NULL), *note = text_at(json, "note", NULL);
    const bool baseline_ran = ran(c, baseline);
    for (size_t i = 0; i < c->row_count && !ran(c, baseline); i++)
        baseline = c->rows[i].name;
    verdict->baseline = ran(c, baseline) ? text_copy(baseline) : NULL;
    verdict->note = note ? text_copy(note) : NULL;
    verdict->precise = cJSON_IsTrue(json_member(json, "precise"));

    const cJSON *speedup = json_member(json, "speedup");
    if (cJSON_IsObject(speedup) && !read_estimate(&verdict->speedup, speedup, SHAPE_AMOUNT, error))
        return error_locate(error, "speedup");
    if (!read_winners(&verdict->repeated, c, json, error))
        return false;
    if (!cJSON_IsObject(speedup) || !baseline_ran || verdict->repeated.count == 0)
        verdict->speedup = ESTIMATE_UNKNOWN;
    if (!read_winners(&verdict->gentle, c, json_member(json, "gentle"), error))
        return error_locate(error, "gentle");
    return read_winners(&verdict->once, c, json_member(json, "once"), error) ||
           error_locate(error, "once");
}

/* Releases 1.0 and 1.1 did not record it, and had one phase of kernels alone. */
static void read_input_phase(struct result_case *c, const cJSON *json)
{
    const bool implied = !json_member(json, "input_phase") && text_equal(c->rank_by, "kernel");
    const char *phase = text_at(json, "input_phase", implied ? "upload" : NULL);
    c->input_phase = phase ? text_copy(phase) : NULL;
}

bool read_case(struct result_case *c, const cJSON *json, struct error *error)
{
    static const struct member members[] = {
        {"id", SHAPE_TEXT, true},    {"benchmark", SHAPE_TEXT, true},
        {"suite", SHAPE_TEXT, true}, {"rank_by", SHAPE_TEXT},
        {"input_phase", SHAPE_TEXT}, {"params", SHAPE_OBJECT, true},
        {"units", SHAPE_LABELS},     {"bytes", SHAPE_AMOUNT, true},
        {"ceiling", SHAPE_OBJECT},   {"strategies", SHAPE_LIST, true},
        {"verdict", SHAPE_OBJECT},   {NULL}};
    if (!shape_check_members(json, members, error))
        return false;
    c->id = text_copy(text_at(json, "id", ""));
    c->benchmark = text_copy(text_at(json, "benchmark", ""));
    c->suite = text_copy(text_at(json, "suite", ""));
    case_set_ranking(c, text_at(json, "rank_by", "time"));
    read_input_phase(c, json);
    c->bytes = number_at(json, "bytes");
    return read_each(c, json, "params", read_param, error) &&
           read_units(c, json_member(json, "units"), error) &&
           read_ceiling(c, json_member(json, "ceiling"), error) &&
           read_each(c, json, "strategies", read_row, error) &&
           (read_verdict(c, json_member(json, "verdict"), error) || error_locate(error, "verdict"));
}
