#include "report/export/export.h"

#include "analysis/verdict.h"
#include "base/group_by.h"
#include "base/json.h"
#include "base/memory.h"
#include "base/text.h"
#include "result/emit.h"

#include <stdlib.h>

/* A row that ran, under the name that it is exported by. */
struct measure {
    const char *name;
    const char *labels; /* "commit=1a2b, host=x", or null */
    const struct result_case *c;
    const struct row *row;
    const struct series *series;
};

static char *labels_of(const struct result *result)
{
    char *text = NULL;
    const cJSON *label, *labels = json_member(result->environment, "labels");
    cJSON_ArrayForEach (label, labels)
        text_append(&text, "%s%s=%s", text ? ", " : "", label->string, label->valuestring);
    return text;
}

typedef void adder(cJSON *json, const struct measure *measure);

static void add_file(cJSON *json, const struct result *result, adder *add, struct group_by *names,
                     size_t file)
{
    const char *prefix = result_flag(result, "emulated") ? "emulated/"
                         : result_flag(result, "smoke")  ? "smoke/"
                                                         : "";
    char *labels = labels_of(result);
    FOR_EACH (c, result->cases, result->case_count) {
        FOR_EACH (row, c->rows, c->row_count) {
            const struct series *series = row_series(row, c->rank_by);
            if (!series)
                continue;
            char *name = text_format("%s%s/%s", prefix, c->id, row->name);
            add(json, &(struct measure){name, labels, c, row, series});
            group_by_add(names, file, "%s", name);
            free(name);
        }
    }
    free(labels);
}

/* What one tool takes. */
struct format {
    adder *add;
    size_t longest_name; /* in bytes, or 0 for any */
};

/* Adds the rows to `rows`, which is the document or a part of it. Writes that, and deletes it. */
static bool export_rows(FILE *stream, cJSON *document, cJSON *rows, struct format format,
                        const struct export_file *files, size_t count, struct error *error)
{
    struct group_by names = {0};
    for (size_t i = 0; i < count; i++)
        add_file(rows, &files[i].result, format.add, &names, i);
    group_by_close(&names);
    bool fit = true;
    for (size_t i = 0; fit && i < names.count; i++) {
        const struct group *name = &names.groups[i];
        if (name->count > 1)
            fit = error_set(
                error,
                "%s and %s both have the row %.200s, and this format holds each row once; "
                "export them one at a time, or as csv",
                files[name->items[0]].name, files[name->items[1]].name, name->key);
        else if (format.longest_name && strlen(name->key) > format.longest_name)
            fit = error_set(error, "%.60s...: this format takes names of at most %zu bytes",
                            name->key, format.longest_name);
    }
    group_by_free(&names);
    if (fit)
        emit_document(stream, document);
    else
        cJSON_Delete(document);
    return fit;
}

static cJSON *add_gbench_entry(cJSON *list, const struct measure *measure, const char *name,
                               const char *run_type)
{
    /* compare.py takes ratios and logarithms, which a stall alone could not bear. */
    const double us =
        measure->series->us.median + verdict_offset_us(measure->c, measure->c->rank_by);
    const double cpu_us = row_median(measure->row, "cpu"),
                 stall_us = row_median(measure->row, "stall");
    const double reserved = row_counter(measure->row, COUNTER_RESERVED);
    cJSON *item = emit_item(list);
    emit_text(item, "name", name);
    emit_text(item, "run_name", measure->name);
    emit_text(item, "run_type", run_type);
    emit_number(item, "repetitions", 1, 0);
    emit_number(item, "threads", 1, 0);
    emit_number(item, "iterations", (double)measure->series->round_count, 0);
    emit_number(item, "real_time", us, PLACES_US);
    /* Not every suite measures it, but compare.py cannot do without it. */
    emit_number(item, "cpu_time", cpu_us > 0 ? cpu_us : us, PLACES_US);
    if (!isnan(stall_us))
        emit_number(item, "stall", stall_us, PLACES_US);
    if (!isnan(reserved))
        emit_number(item, COUNTER_RESERVED, reserved, 0);
    emit_text(item, "time_unit", "us");
    if (measure->labels)
        emit_text(item, "label", measure->labels);
    return item;
}

/* A row is one repetition, however many rounds it took: compare.py takes the mean of each file's
 * repetitions, so rows with more would weigh more in one file than in the other. With -a it shows
 * only aggregates. */
static void add_gbench(cJSON *list, const struct measure *measure)
{
    emit_number(add_gbench_entry(list, measure, measure->name, "iteration"), "repetition_index", 0,
                0);
    char *name = text_format("%s_median", measure->name);
    cJSON *median = add_gbench_entry(list, measure, name, "aggregate");
    emit_text(median, "aggregate_name", "median");
    emit_text(median, "aggregate_unit", "time");
    free(name);
}

bool export_gbench(FILE *stream, const struct export_file *files, size_t count, struct error *error)
{
    cJSON *json = emit_object(), *context = cJSON_AddObjectToObject(json, "context");
    emit_text(context, "date", result_text(&files->result, "date"));
    emit_text(context, "executable", "gpubench");
    emit_text(context, "gpu", result_text(&files->result, "gpu"));
    cJSON_AddArrayToObject(context, "caches");
    return export_rows(stream, json, cJSON_AddArrayToObject(json, "benchmarks"),
                       (struct format){add_gbench}, files, count, error);
}

/* What a copy costs the rest of the application. */
static const char *const side_effects[] = {"stall", "cpu"};

/* An entry of its own, so that it is charted and can raise an alert. */
static void add_github_memory(cJSON *list, const struct measure *measure)
{
    const double reserved = row_counter(measure->row, COUNTER_RESERVED);
    if (isnan(reserved))
        return;
    char *name = text_format("%s (reserved)", measure->name);
    cJSON *item = emit_item(list);
    emit_text(item, "name", name);
    emit_text(item, "unit", "bytes");
    emit_number(item, "value", reserved, 0);
    if (measure->labels)
        emit_text(item, "extra", measure->labels);
    free(name);
}

static void add_github(cJSON *list, const struct measure *measure)
{
    const struct estimate us = measure->series->us;
    char *range = text_format("± %.3f", (us.high - us.low) / 2);
    char *extra =
        text_format("%s, median of %zu rounds", measure->c->rank_by, measure->series->round_count);
    FOR_EACH (name, side_effects, COUNT_OF(side_effects)) {
        const struct series *series = row_series(measure->row, *name);
        if (series && series != measure->series)
            text_append(&extra, "; %s %.3f us", *name, series->us.median);
    }
    if (measure->labels)
        text_append(&extra, "; %s", measure->labels);
    cJSON *item = emit_item(list);
    emit_text(item, "name", measure->name);
    emit_text(item, "unit", "us");
    emit_number(item, "value", us.median, PLACES_US);
    if (us.high >= us.low)
        emit_text(item, "range", range);
    emit_text(item, "extra", extra);
    free(range);
    free(extra);
    add_github_memory(list, measure);
}

bool export_github(FILE *stream, const struct export_file *files, size_t count, struct error *error)
{
    cJSON *list = emit_list();
    return export_rows(stream, list, list, (struct format){add_github}, files, count, error);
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

static void add_bencher_measures(cJSON *measures, const struct measure *measure)
{
    const double reserved = row_counter(measure->row, COUNTER_RESERVED);
    add_nanoseconds(measures, "latency", measure->series);
    FOR_EACH (name, side_effects, COUNT_OF(side_effects))
        add_nanoseconds(measures, *name, row_series(measure->row, *name));
    if (!isnan(reserved))
        emit_number(cJSON_AddObjectToObject(measures, COUNTER_RESERVED), "value", reserved, 0);
}

static void add_bencher(cJSON *object, const struct measure *measure)
{
    add_bencher_measures(cJSON_AddObjectToObject(object, measure->name), measure);
}

/* In version 1 of Bencher's format a name has a list of variants. */
static void add_bencher_v1(cJSON *object, const struct measure *measure)
{
    cJSON *variant = emit_item(cJSON_AddArrayToObject(object, measure->name));
    add_bencher_measures(cJSON_AddObjectToObject(variant, "measures"), measure);
}

enum { BENCHER_LONGEST_NAME = 1024 };

bool export_bencher(FILE *stream, const struct export_file *files, size_t count,
                    struct error *error)
{
    cJSON *object = emit_object();
    return export_rows(stream, object, object, (struct format){add_bencher, BENCHER_LONGEST_NAME},
                       files, count, error);
}

bool export_bencher_v1(FILE *stream, const struct export_file *files, size_t count,
                       struct error *error)
{
    cJSON *object = emit_object();
    return export_rows(stream, object, object,
                       (struct format){add_bencher_v1, BENCHER_LONGEST_NAME}, files, count, error);
}
