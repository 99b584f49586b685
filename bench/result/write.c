/* Only one strategy at a time is held as a JSON tree, and each gets a line, so that a result of any
 * size can be written and two results can be diffed. */
#include "result/emit.h"

#include "base/file.h"
#include "base/memory.h"

static cJSON *with_times(cJSON *object, const struct row *row)
{
    cJSON *us = cJSON_AddObjectToObject(object, "us");
    for (size_t i = 0; i < row->series_count; i++) {
        const struct series *series = &row->series[i];
        cJSON *rounds = cJSON_AddArrayToObject(
            emit_estimate(us, series->name, series->us, PLACES_US), "rounds");
        for (size_t r = 0; r < series->round_count; r++)
            cJSON_AddItemToArray(rounds,
                                 cJSON_CreateNumber(emit_rounded(series->rounds[r], PLACES_US)));
    }
    return object;
}

static cJSON *with_counters(cJSON *object, const struct row *row)
{
    cJSON *counters = cJSON_AddObjectToObject(object, "counters");
    for (size_t i = 0; i < row->counter_count; i++)
        emit_number(counters, row->counters[i].name, row->counters[i].value, PLACES_RATIO);
    return object;
}

static cJSON *row_json(const struct row *row)
{
    cJSON *object = emit_object();
    emit_text(object, "name", row->name);
    if (row->summary)
        emit_text(object, "summary", row->summary);
    emit_text(object, "status", row_status_names[row->status]);
    if (row->reason)
        emit_text(object, "reason", row->reason);
    cJSON_AddBoolToObject(object, "verified", row->verified);
    cJSON_AddBoolToObject(object, "outpaced", row->outpaced);
    return with_times(with_counters(object, row), row);
}

static cJSON *ceiling_json(const struct row *ceiling)
{
    if (!ceiling || ceiling->series_count == 0)
        return cJSON_CreateNull();
    cJSON *object = emit_object();
    return with_times(ceiling->counter_count ? with_counters(object, ceiling) : object, ceiling);
}

static cJSON *verdict_json(const struct verdict *verdict)
{
    cJSON *object = emit_object();
    emit_text(object, "baseline", verdict->baseline);
    emit_texts(object, "winners", verdict->repeated.names, verdict->repeated.count);
    emit_estimate(object, "speedup", verdict->speedup, PLACES_RATIO);
    emit_texts(cJSON_AddObjectToObject(object, "once"), "winners", verdict->once.names,
               verdict->once.count);
    emit_texts(cJSON_AddObjectToObject(object, "gentle"), "winners", verdict->gentle.names,
               verdict->gentle.count);
    cJSON_AddBoolToObject(object, "precise", verdict->precise);
    emit_text(object, "note", verdict->note);
    return object;
}

static cJSON *heading_json(const struct result_case *c)
{
    cJSON *object = emit_object();
    emit_text(object, "id", c->id);
    emit_text(object, "benchmark", c->benchmark);
    emit_text(object, "suite", c->suite);
    emit_text(object, "rank_by", case_ranking(c));
    emit_text(object, "input_phase", c->input_phase);
    cJSON *params = cJSON_AddObjectToObject(object, "params");
    cJSON *units = cJSON_AddObjectToObject(object, "units");
    for (size_t i = 0; i < c->param_count; i++) {
        const struct setting *param = &c->params[i];
        if (param->unit == UNIT_TEXT) {
            emit_text(params, param->name, param->text);
        } else {
            cJSON_AddNumberToObject(params, param->name, param->number);
            emit_text(units, param->name, setting_unit_names[param->unit]);
        }
    }
    cJSON_AddNumberToObject(object, "bytes", c->bytes);
    return object;
}

static void print_json(FILE *stream, const char *before, const cJSON *json, const char *if_null)
{
    fputs(before, stream);
    if (json)
        emit_print(stream, json);
    else
        fputs(if_null, stream);
}

static void print_and_delete(FILE *stream, const char *before, cJSON *json)
{
    print_json(stream, before, json, "null");
    cJSON_Delete(json);
}

static void print_case(FILE *stream, const struct result_case *c)
{
    cJSON *heading = heading_json(c);
    const char *before = "\n  {";
    const cJSON *member;
    cJSON_ArrayForEach (member, heading) {
        fprintf(stream, "%s\"%s\":", before, member->string);
        print_json(stream, "", member, "null");
        before = ",";
    }
    cJSON_Delete(heading);

    print_and_delete(stream, ",\n   \"ceiling\":", ceiling_json(c->ceiling));
    fputs(",\n   \"strategies\":[", stream);
    for (size_t i = 0; i < c->row_count; i++)
        print_and_delete(stream, i ? ",\n    " : "\n    ", row_json(&c->rows[i]));
    print_and_delete(stream, "],\n   \"verdict\":", verdict_json(&c->verdict));
    fputc('}', stream);
}

char *case_to_text(const struct result_case *c)
{
    char *text;
    size_t length;
    FILE *stream = memory_require(open_memstream(&text, &length));
    print_case(stream, c);
    return memory_require(fclose(stream) == 0 ? text : NULL);
}

bool result_write(const struct result *result, const char *path, struct error *error)
{
    struct output output;
    if (!output_open(&output, path, error))
        return false;
    FILE *stream = output.stream;
    fprintf(stream, "{\"format\":\"" RESULT_FORMAT "\",\"version\":%d,\"complete\":%s",
            RESULT_VERSION, result->complete ? "true" : "false");
    print_json(stream, ",\n \"environment\":", result->environment, "{}");
    print_json(stream, ",\n \"config\":", result->config, "{}");
    fputs(",\n \"cases\":[", stream);
    for (size_t i = 0; i < result->case_count; i++) {
        fputs(i ? "," : "", stream);
        print_case(stream, &result->cases[i]);
    }
    print_json(stream, "],\n \"findings\":", result->findings, "null");
    fputs("}\n", stream);
    return output_commit(&output, error);
}
