#include "report/runs/comparison.h"

#include "report/markup/escape.h"
#include "result/emit.h"

#include <stdlib.h>

static void add_row(cJSON *list, const struct compared_row *row)
{
    cJSON *item = emit_item(list);
    emit_text(item, "id", row->track->id);
    emit_text(item, "change", change_names[row->change]);
    cJSON_AddBoolToObject(item, "paired", row->paired);
    emit_number(item, "base_us", row->base_us, PLACES_US);
    emit_number(item, "new_us", row->new_us, PLACES_US);
    emit_estimate(item, "ratio", row->ratio, PLACES_RATIO);
    emit_number(item, "base_reserved_bytes", row->growth.base_bytes, 0);
    emit_number(item, "new_reserved_bytes", row->growth.new_bytes, 0);
    emit_number(item, "threshold", row->threshold, PLACES_RATIO);
    emit_number(item, "least_seen", row->least_seen, PLACES_RATIO);
    emit_text(item, "bound_by", isnan(row->ratio.median) ? NULL : bound_names[row->bound]);
    emit_number(item, "ceiling_ratio", row->ceiling_ratio, PLACES_RATIO);
    cJSON_AddBoolToObject(item, "followed_ceiling", row->followed_ceiling);
    emit_text(item, "note", row->note);
}

void comparison_json(FILE *stream, const struct comparison *comparison)
{
    static const char *const outcomes[] = {[GATE_PASSED] = "passed",
                                           [GATE_NOT_COMPARABLE] = "not-comparable",
                                           [GATE_STRATEGY_FAILED] = "strategy-failed",
                                           [GATE_REGRESSION] = "regression"};
    const struct run_set *run_set = comparison->run_set;
    cJSON *json = emit_object();
    emit_text(json, "format", "gpubench-comparison");
    emit_number(json, "version", 1, 0);
    emit_text(json, "outcome", outcomes[comparison->gate]);
    emit_text(json, "obstacle", comparison->obstacle);
    cJSON_AddBoolToObject(json, "paired", comparison->paired);
    cJSON *baselines = cJSON_AddArrayToObject(json, "baselines");
    for (size_t i = 0; i + 1 < run_set->run_count; i++)
        cJSON_AddItemToArray(baselines, cJSON_CreateString(run_set->runs[i].name));
    emit_text(json, "new", run_set->runs[run_set->run_count - 1].name);
    differences_emit(json, &comparison->differences);
    emit_texts(json, "notes", comparison->notes, comparison->note_count);
    cJSON *counts = cJSON_AddObjectToObject(json, "counts");
    for (size_t change = 0; change < CHANGE_COUNT; change++)
        emit_number(counts, change_names[change], (double)comparison->counts[change], 0);
    emit_number(json, "blind_rows", (double)comparison->blind_count, 0);
    cJSON *rows = cJSON_AddArrayToObject(json, "rows");
    for (size_t i = 0; i < comparison->row_count; i++)
        add_row(rows, &comparison->rows[i]);
    emit_document(stream, json);
}

enum junit_kind { JUNIT_PASSED, JUNIT_FAILURE, JUNIT_ERROR, JUNIT_SKIPPED, JUNIT_KIND_COUNT };

static enum junit_kind junit_kind_of(const struct compared_row *row)
{
    const enum change change = row->change;
    if (row->gate != GATE_PASSED)
        return row->gate == GATE_REGRESSION ? JUNIT_FAILURE : JUNIT_ERROR;
    return change == CHANGE_UNDECIDED || change == CHANGE_IGNORED ? JUNIT_SKIPPED : JUNIT_PASSED;
}

static void junit_row(FILE *stream, const struct compared_row *row)
{
    static const char *const elements[] = {"system-out", "failure", "error", "skipped"};
    const enum junit_kind kind = junit_kind_of(row);
    fputs("    <testcase classname=\"gpubench\" name=\"", stream);
    escape_xml(stream, row->track->id);
    fprintf(stream, "\"><%s%s%s", elements[kind], kind == JUNIT_PASSED ? ">" : " message=\"",
            change_names[row->change]);
    if (!isnan(row->ratio.median))
        fprintf(stream, ": %.2fx, from %.3f to %.3f us%s", row->ratio.median, row->base_us,
                row->new_us, row->paired ? ", against its older build" : "");
    if (isfinite(row->ratio.high))
        fprintf(stream, "; interval %.2f-%.2f", row->ratio.low, row->ratio.high);
    if (isfinite(row->least_seen))
        fprintf(stream, "; detects %.1f%%", 100 * row->least_seen);
    if (row->note) {
        fputs("; ", stream);
        escape_xml(stream, row->note);
    }
    fprintf(stream, "%s</%s></testcase>\n", kind == JUNIT_PASSED ? "" : "\">", elements[kind]);
}

static void junit_runs(FILE *stream, const struct comparison *comparison)
{
    fputs("    <testcase classname=\"gpubench\" name=\"the runs can be compared\">", stream);
    if (comparison->obstacle) {
        fputs("<error message=\"", stream);
        escape_xml(stream, comparison->obstacle);
        fputs("\"/>", stream);
    }
    fputs("<system-out>", stream);
    for (size_t i = 0; i < comparison->note_count; i++) {
        escape_xml(stream, comparison->notes[i]);
        fputc('\n', stream);
    }
    char *differences = differences_text(&comparison->differences);
    escape_xml(stream, differences);
    free(differences);
    fputs("</system-out></testcase>\n", stream);
}

void comparison_junit(FILE *stream, const struct comparison *comparison)
{
    size_t counts[JUNIT_KIND_COUNT] = {[JUNIT_ERROR] = comparison->obstacle != NULL};
    for (size_t i = 0; i < comparison->row_count; i++)
        counts[junit_kind_of(&comparison->rows[i])]++;
    fprintf(stream,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
            "  <testsuite name=\"gpubench\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" "
            "skipped=\"%zu\">\n",
            comparison->row_count + 1, counts[JUNIT_FAILURE], counts[JUNIT_ERROR],
            counts[JUNIT_SKIPPED]);
    junit_runs(stream, comparison);
    for (size_t i = 0; i < comparison->row_count; i++)
        junit_row(stream, &comparison->rows[i]);
    fputs("  </testsuite>\n</testsuites>\n", stream);
}
