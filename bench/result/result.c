#include "result/result.h"

#include "base/json.h"
#include "base/memory.h"
#include "base/text.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>

const char *const row_status_names[] = {"ok", "skipped", "failed", NULL};
const char *const setting_unit_names[] = {"text", "count", "bytes", "us", "percent", NULL};

const struct row *case_row(const struct result_case *c, const char *name)
{
    for (size_t i = 0; name && i < c->row_count; i++)
        if (text_equal(c->rows[i].name, name))
            return &c->rows[i];
    return NULL;
}

const struct setting *case_param(const struct result_case *c, const char *name)
{
    for (size_t i = 0; i < c->param_count; i++)
        if (text_equal(c->params[i].name, name))
            return &c->params[i];
    return NULL;
}

const char *case_ranking(const struct result_case *c)
{
    return c->by_memory ? COUNTER_RESERVED : c->rank_by;
}

void case_set_ranking(struct result_case *c, const char *rank_by)
{
    c->by_memory = text_equal(rank_by, COUNTER_RESERVED);
    c->rank_by = text_copy(c->by_memory ? "time" : rank_by);
}

bool series_is_signed(const char *name)
{
    return text_equal(name, "stall");
}

static struct series *find_series(const struct row *row, const char *name)
{
    for (size_t i = 0; row && i < row->series_count; i++)
        if (text_equal(row->series[i].name, name))
            return &row->series[i];
    return NULL;
}

static struct count *find_counter(const struct row *row, const char *name)
{
    for (size_t i = 0; row && i < row->counter_count; i++)
        if (text_equal(row->counters[i].name, name))
            return &row->counters[i];
    return NULL;
}

const struct series *row_series(const struct row *row, const char *name)
{
    return find_series(row, name);
}

double row_median(const struct row *row, const char *name)
{
    const struct series *series = find_series(row, name);
    return series ? series->us.median : NAN;
}

double row_counter(const struct row *row, const char *name)
{
    const struct count *counter = find_counter(row, name);
    return counter ? counter->value : NAN;
}

char *row_id(const struct result_case *c, const struct row *row)
{
    return text_format("%s/%s", c->id, row->name);
}

const char *result_text(const struct result *result, const char *environment_key)
{
    return cJSON_GetStringValue(json_member(result->environment, environment_key));
}

double result_number(const struct result *result, const char *environment_key)
{
    return cJSON_GetNumberValue(json_member(result->environment, environment_key));
}

bool result_flag(const struct result *result, const char *environment_key)
{
    return cJSON_IsTrue(json_member(result->environment, environment_key));
}

const char *result_label(const struct result *result, const char *name)
{
    return cJSON_GetStringValue(json_member(json_member(result->environment, "labels"), name));
}

const char *result_unreal_kind(const struct result *result)
{
    if (result_flag(result, "emulated"))
        return "an emulated run";
    return result_flag(result, "smoke") ? "a smoke run" : NULL;
}

double result_seconds(const struct result *result)
{
    struct tm date = {0};
    const char *text = result_text(result, "date");
    const char *rest = text ? strptime(text, "%Y-%m-%dT%H:%M:%S", &date) : NULL;
    if (!rest)
        return NAN;
    const double fraction = *rest == '.' ? strtod(rest, NULL) : 0;
    rest += *rest == '.' ? 1 + strspn(rest + 1, "0123456789") : 0;
    rest = strptime(rest, "%z", &date);
    const long offset = date.tm_gmtoff;
    return rest && !*rest ? (double)(timegm(&date) - offset) + fraction : NAN;
}

void row_add_round(struct row *row, const char *name, double us)
{
    struct series *series = find_series(row, name);
    if (!series) {
        row->series = memory_extend(row->series, row->series_count, sizeof *row->series);
        series = &row->series[row->series_count++];
        *series = (struct series){.name = text_copy(name), .us = ESTIMATE_UNKNOWN};
    }
    series->rounds = memory_extend(series->rounds, series->round_count, sizeof *series->rounds);
    series->rounds[series->round_count++] = us;
}

void row_set_counter(struct row *row, const char *name, double value)
{
    struct count *counter = find_counter(row, name);
    if (!counter) {
        row->counters = memory_extend(row->counters, row->counter_count, sizeof *row->counters);
        counter = &row->counters[row->counter_count++];
        counter->name = text_copy(name);
    }
    counter->value = value;
}

void row_reject(struct row *row, enum row_status status, const char *reason)
{
    /* Copied first, since the reason may be the row's own. */
    const struct row rejected = {
        .name = row->name, .status = status, .reason = text_copy(reason), .summary = row->summary};
    row->name = row->summary = NULL;
    row_free(row);
    *row = rejected;
}

void row_free(struct row *row)
{
    for (size_t i = 0; i < row->series_count; i++) {
        free(row->series[i].name);
        free(row->series[i].rounds);
    }
    for (size_t i = 0; i < row->counter_count; i++)
        free(row->counters[i].name);
    free(row->series);
    free(row->counters);
    free(row->name);
    free(row->reason);
    free(row->summary);
    *row = (struct row){0};
}

void case_add_note(struct result_case *c, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *note = text_format_list(format, arguments);
    va_end(arguments);
    text_append(&c->verdict.note, "%s%s", c->verdict.note ? "; " : "", note);
    free(note);
}

void winners_add(struct winners *winners, const char *name)
{
    winners->names = memory_extend(winners->names, winners->count, sizeof *winners->names);
    winners->names[winners->count++] = text_copy(name);
}

void winners_free(struct winners *winners)
{
    for (size_t i = 0; i < winners->count; i++)
        free(winners->names[i]);
    free(winners->names);
    *winners = (struct winners){0};
}

void case_free(struct result_case *c)
{
    for (size_t i = 0; i < c->param_count; i++) {
        free(c->params[i].name);
        free(c->params[i].text);
    }
    for (size_t i = 0; i < c->row_count; i++)
        row_free(&c->rows[i]);
    if (c->ceiling)
        row_free(c->ceiling);
    winners_free(&c->verdict.repeated);
    winners_free(&c->verdict.once);
    winners_free(&c->verdict.gentle);
    free(c->verdict.baseline);
    free(c->verdict.note);
    free(c->ceiling);
    free(c->rows);
    free(c->params);
    free(c->id);
    free(c->benchmark);
    free(c->suite);
    free(c->rank_by);
    free(c->input_phase);
    *c = (struct result_case){0};
}

void result_free(struct result *result)
{
    for (size_t i = 0; i < result->case_count; i++)
        case_free(&result->cases[i]);
    free(result->cases);
    cJSON_Delete(result->environment);
    cJSON_Delete(result->config);
    cJSON_Delete(result->findings);
    *result = (struct result){0};
}
