#include "report/export/export.h"

#include "base/memory.h"
#include "base/text.h"
#include "record/emit.h"

#include <stdint.h>
#include <stdlib.h>

/* A row that ran, under the name that it is exported by. */
struct measure {
    const char *name, *rank_by;
    const struct series *series;
    const struct row *row;
};

static void add_each(cJSON *json, const struct result *result,
                     void (*add)(cJSON *json, const struct measure *measure))
{
    const char *prefix = result_flag(result, "emulated") ? "emulated/"
                         : result_flag(result, "smoke")  ? "smoke/"
                                                         : "";
    for (size_t i = 0; i < result->case_count; i++) {
        const struct result_case *c = &result->cases[i];
        for (size_t r = 0; r < c->row_count; r++) {
            char *name = text_format("%s%s/%s", prefix, c->id, c->rows[r].name);
            const struct series *series = row_series(&c->rows[r], c->rank_by);
            if (series)
                add(json, &(struct measure){name, c->rank_by, series, &c->rows[r]});
            free(name);
        }
    }
}

/* One round of the series, or its median if `round` is past the last. NaN without the series. */
static double figure_of(const struct series *series, size_t round)
{
    if (!series)
        return NAN;
    return round < series->round_count ? series->rounds[round] : series->us.median;
}

static cJSON *add_gbench_time(cJSON *list, const struct measure *measure, const char *name,
                              const char *run_type, size_t round)
{
    const double us = figure_of(measure->series, round);
    const double cpu_us = figure_of(row_series(measure->row, "cpu"), round);
    const double stall_us = figure_of(row_series(measure->row, "stall"), round);
    cJSON *item = emit_item(list);
    emit_text(item, "name", name);
    emit_text(item, "run_name", measure->name);
    emit_text(item, "run_type", run_type);
    emit_number(item, "repetitions", (double)measure->series->round_count, 0);
    emit_number(item, "threads", 1, 0);
    emit_number(item, "iterations", 1, 0);
    emit_number(item, "real_time", us, PLACES_US);
    /* Not every suite measures it, but compare.py cannot do without it. */
    emit_number(item, "cpu_time", isnan(cpu_us) ? us : cpu_us, PLACES_US);
    if (!isnan(stall_us))
        emit_number(item, "stall", stall_us, PLACES_US);
    emit_text(item, "time_unit", "us");
    return item;
}

/* A round is a repetition, which lets compare.py run its U test. */
static void add_gbench(cJSON *list, const struct measure *measure)
{
    const struct series *series = measure->series;
    for (size_t i = 0; i < series->round_count; i++)
        emit_number(add_gbench_time(list, measure, measure->name, "iteration", i),
                    "repetition_index", (double)i, 0);
    char *name = text_format("%s_median", measure->name);
    cJSON *median = add_gbench_time(list, measure, name, "aggregate", SIZE_MAX);
    emit_text(median, "aggregate_name", "median");
    emit_text(median, "aggregate_unit", "time");
    free(name);
}

bool export_gbench(FILE *stream, const struct result *result, struct error *error)
{
    (void)error;
    cJSON *json = emit_object(), *context = cJSON_AddObjectToObject(json, "context");
    emit_text(context, "date", result_text(result, "date"));
    emit_text(context, "executable", "gpubench");
    emit_text(context, "gpu", result_text(result, "gpu"));
    cJSON_AddArrayToObject(context, "caches");
    add_each(cJSON_AddArrayToObject(json, "benchmarks"), result, add_gbench);
    emit_document(stream, json);
    return true;
}

/* What a copy costs the rest of the application. */
static const char *const side_effects[] = {"stall", "cpu"};

static void add_github(cJSON *list, const struct measure *measure)
{
    const struct estimate us = measure->series->us;
    char *range = text_format("± %.3f", (us.high - us.low) / 2);
    char *extra =
        text_format("%s, median of %zu rounds", measure->rank_by, measure->series->round_count);
    FOR_EACH (name, side_effects, COUNT_OF(side_effects)) {
        const struct series *series = row_series(measure->row, *name);
        if (series && series != measure->series)
            text_append(&extra, "; %s %.3f us", *name, series->us.median);
    }
    cJSON *item = emit_item(list);
    emit_text(item, "name", measure->name);
    emit_text(item, "unit", "us");
    emit_number(item, "value", us.median, PLACES_US);
    if (us.high >= us.low)
        emit_text(item, "range", range);
    emit_text(item, "extra", extra);
    free(range);
    free(extra);
}

bool export_github(FILE *stream, const struct result *result, struct error *error)
{
    (void)error;
    cJSON *list = emit_list();
    add_each(list, result, add_github);
    emit_document(stream, list);
    return true;
}

static void add_nanoseconds(cJSON *benchmark, const char *name, const struct series *series)
{
    if (!series)
        return;
    const struct estimate us = series->us;
    cJSON *metric = cJSON_AddObjectToObject(benchmark, name);
    emit_number(metric, "value", us.median * 1e3, 0);
    if (us.high >= us.low) {
        emit_number(metric, "lower_value", us.low * 1e3, 0);
        emit_number(metric, "upper_value", us.high * 1e3, 0);
    }
}

static void add_bencher(cJSON *object, const struct measure *measure)
{
    cJSON *benchmark = cJSON_AddObjectToObject(object, measure->name);
    add_nanoseconds(benchmark, "latency", measure->series);
    FOR_EACH (name, side_effects, COUNT_OF(side_effects))
        add_nanoseconds(benchmark, *name, row_series(measure->row, *name));
}

bool export_bencher(FILE *stream, const struct result *result, struct error *error)
{
    enum { LONGEST_NAME = 1024 };
    cJSON *object = emit_object();
    add_each(object, result, add_bencher);
    const cJSON *member;
    cJSON_ArrayForEach (member, object) {
        if (strlen(member->string) > LONGEST_NAME) {
            error_set(error, "%.60s...: Bencher takes names of at most %d bytes", member->string,
                      LONGEST_NAME);
            cJSON_Delete(object);
            return false;
        }
    }
    emit_document(stream, object);
    return true;
}
