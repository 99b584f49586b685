/* A history as JSON. */
#include "report/runs/trends.h"

#include "base/memory.h"
#include "result/emit.h"

static const struct {
    const char *name, *before, *after;
    int places;
} kinds[] = {[TREND_TIME] = {"time", "before_us", "after_us", PLACES_US},
             [TREND_MEMORY] = {"memory", "before_bytes", "after_bytes", 0}};

static void describe_run(cJSON *object, const struct stored_run *run)
{
    emit_text(object, "file", run->name);
    emit_text(object, "date", result_text(&run->result, "date"));
    emit_text(object, "commit", result_label(&run->result, "commit"));
    cJSON_AddBoolToObject(object, "emulated", result_flag(&run->result, "emulated"));
}

static cJSON *add_trend(cJSON *list, const struct trend *trend)
{
    cJSON *item = emit_item(list);
    emit_text(item, "id", trend->track->id);
    emit_text(item, "of", kinds[trend->kind].name);
    return item;
}

static void add_step(cJSON *list, const struct run_set *run_set, const struct step *step)
{
    const enum trend_kind kind = step->trend->kind;
    const struct level *level = step->level;
    cJSON *item = add_trend(list, step->trend);
    describe_run(cJSON_AddObjectToObject(item, "first_run"), &run_set->runs[step->run]);
    describe_run(cJSON_AddObjectToObject(item, "run_before"), &run_set->runs[step->run_before]);
    describe_run(cJSON_AddObjectToObject(item, "surely_before"),
                 &run_set->runs[step->surely_before]);
    describe_run(cJSON_AddObjectToObject(item, "surely_after"), &run_set->runs[step->surely_after]);
    emit_number(item, kinds[kind].before, level[-1].value, kinds[kind].places);
    emit_number(item, kinds[kind].after, level->value, kinds[kind].places);
    emit_number(item, "ratio", level->ratio, PLACES_RATIO);
    emit_number(item, "runs", (double)level->points.count, 0);
    cJSON_AddBoolToObject(item, "followed_ceiling", level->followed_ceiling);
    struct differences differences = trends_differences(run_set, step);
    differences_emit(item, &differences);
    differences_free(&differences);
}

void trends_json(FILE *stream, const struct history *history)
{
    cJSON *json = emit_object();
    emit_text(json, "format", "gpubench-history");
    emit_number(json, "version", 1, 0);
    cJSON *runs = cJSON_AddArrayToObject(json, "runs");
    cJSON *steps = cJSON_AddArrayToObject(json, "steps");
    cJSON *rows = cJSON_AddArrayToObject(json, "rows");
    FOR_EACH (run, history->run_set->runs, history->run_set->run_count)
        describe_run(emit_item(runs), run);
    FOR_EACH (step, history->steps, history->step_count)
        add_step(steps, history->run_set, step);
    FOR_EACH (trend, history->trends, history->trend_count) {
        cJSON *item = add_trend(rows, trend);
        emit_number(item, "runs", (double)trend->point_count, 0);
        emit_number(item, "noise", trend->noise, PLACES_RATIO);
        emit_number(item, "least_seen", trend->least_seen, PLACES_RATIO);
    }
    emit_document(stream, json);
}
