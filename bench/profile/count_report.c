#include "profile/count_report.h"

#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"
#include "report/markup/escape.h"
#include "result/emit.h"
#include "trace/sites/show.h"

#include <stdlib.h>

/* For each row. JSON has all. */
enum { CAUSES_SHOWN = 3 };

static struct label label_of(const struct trace_count *count, double value)
{
    return count->is_bytes ? units_bytes(value) : units_count(value);
}

/* "cudaStreamSynchronize at train.py:14 (log_norms, aten::item), from 0 to 805" */
static char *describe_causes(const struct count_row *row)
{
    char *text = text_copy("");
    FOR_EACH (cause, row->causes, size_min(row->cause_count, CAUSES_SHOWN)) {
        char *place = place_title(&cause->site->place);
        const char *call = cause->site->call;
        const bool is_placed = !text_equal(place, call);
        if (cause->callers.lines)
            text_append(&place, " called by %s", cause->callers.lines);
        text_append(&text, "%s%s%s%s, from %s to %s", *text ? "; " : "", is_placed ? call : "",
                    is_placed ? " at " : "", place, label_of(row->count, cause->base).text,
                    label_of(row->count, cause->value).text);
        free(place);
    }
    if (row->cause_count > CAUSES_SHOWN)
        text_append(&text, "; and %s more",
                    units_count_of(row->cause_count - CAUSES_SHOWN, "call site").text);
    return text;
}

static void write_rows(struct page page, const struct count_comparison *comparison)
{
    static const enum tone tones[COUNT_CHANGES] = {TONE_BAD, TONE_WARNING, TONE_GOOD};
    struct table table = {0};
    table_column(&table, "row", ALIGN_LEFT, 0);
    table_column(&table, "change", ALIGN_LEFT, 0);
    table_column(&table, "base", ALIGN_RIGHT, 0);
    table_column(&table, "new", ALIGN_RIGHT, 0);
    table_column(&table, "ratio", ALIGN_RIGHT, 0);
    FOR_EACH (row, comparison->rows, comparison->row_count) {
        const double ratio = row->count->value / row->base->value;
        table_cell(&table, TONE_PLAIN, "%s", row->count->id);
        table_cell(&table, tones[row->change], "%s", count_change_names[row->change]);
        table_cell(&table, TONE_PLAIN, "%s", label_of(row->base, row->base->value).text);
        table_cell(&table, TONE_PLAIN, "%s", label_of(row->count, row->count->value).text);
        if (isfinite(ratio) && ratio != 1)
            table_cell(&table, tones[row->change], "%.2fx", ratio);
        else
            table_skip(&table, 1);
    }
    page_table(page, &table);
}

static void write_causes(struct page page, const struct count_comparison *comparison)
{
    struct table table = {0};
    table_column(&table, "row", ALIGN_LEFT, 0);
    table_column(&table, "added by", ALIGN_LEFT, 0);
    FOR_EACH (row, comparison->rows, comparison->changes[COUNT_MORE]) {
        char *causes = describe_causes(row);
        table_cell(&table, TONE_PLAIN, "%s", row->count->id);
        table_cell(&table, TONE_STRONG, "%s", causes);
        free(causes);
    }
    page_table(page, &table);
}

static void write_page(struct page page, const struct count_comparison *comparison)
{
    char *text = text_format("%s against %s", comparison->name, comparison->base_name);
    page_heading(page, 1, NULL, text);
    free(text);
    write_rows(page, comparison);
    write_causes(page, comparison);
    fputs(page.markup == MARKUP_TERMINAL ? "\n" : "", page.stream);
    if (comparison->note)
        page_paragraph(page, TONE_WARNING, comparison->note);

    text = comparison->obstacle ? text_format("Not comparable: %s", comparison->obstacle)
           : comparison->gate == GATE_PASSED ? text_copy("No regression")
                                             : text_copy("Regression");
    for (size_t change = 0, listed = 0; !comparison->obstacle && change < COUNT_CHANGES; change++)
        if (comparison->changes[change])
            text_append(&text, "%s%zu %s", listed++ ? ", " : ": ", comparison->changes[change],
                        count_change_names[change]);
    text_append(&text, ".");
    page_paragraph(page, comparison->gate == GATE_PASSED ? TONE_GOOD : TONE_BAD, text);
    free(text);
}

void count_report_text(FILE *stream, const struct count_comparison *comparison)
{
    write_page((struct page){stream, MARKUP_TERMINAL}, comparison);
}

void count_report_markdown(FILE *stream, const struct count_comparison *comparison)
{
    write_page((struct page){stream, MARKUP_MARKDOWN}, comparison);
}

static void add_row(cJSON *rows, const struct count_row *row)
{
    cJSON *item = emit_item(rows);
    emit_text(item, "id", row->count->id);
    emit_text(item, "change", count_change_names[row->change]);
    emit_number(item, "base", row->base->value, 0);
    emit_number(item, "new", row->count->value, 0);
    emit_number(item, "threshold", row->threshold, PLACES_RATIO);
    cJSON *sites = cJSON_AddArrayToObject(item, "sites");
    FOR_EACH (cause, row->causes, row->cause_count) {
        cJSON *site = emit_item(sites);
        emit_text(site, "site", cause->site->place.name);
        emit_text(site, "function", cause->site->place.function);
        emit_text(site, "operator", cause->site->place.operator_name);
        emit_text(site, "called_by", cause->callers.lines);
        emit_text(site, "call", cause->site->call);
        emit_number(site, "base", cause->base, 0);
        emit_number(site, "new", cause->value, 0);
    }
}

void count_report_json(FILE *stream, const struct count_comparison *comparison)
{
    cJSON *json = emit_object();
    emit_text(json, "format", "gpubench-count-comparison");
    emit_number(json, "version", 1, 0);
    emit_text(json, "outcome",
              comparison->obstacle              ? "not-comparable"
              : comparison->gate == GATE_PASSED ? "passed"
                                                : "regression");
    emit_text(json, "obstacle", comparison->obstacle);
    emit_text(json, "base", comparison->base_name);
    emit_text(json, "new", comparison->name);
    emit_texts(json, "notes", &comparison->note, comparison->note != NULL);
    cJSON *rows = cJSON_AddArrayToObject(json, "rows");
    FOR_EACH (row, comparison->rows, comparison->row_count)
        add_row(rows, row);
    emit_document(stream, json);
}

/* `element` is null for a case that passed. */
static void write_case(FILE *stream, const char *name, const char *element, const char *message)
{
    fprintf(stream, "    <testcase classname=\"gpubench\" name=\"%s\">", name);
    if (element)
        fprintf(stream, "<%s message=\"", element);
    else
        fputs("<system-out>", stream);
    escape_xml(stream, message);
    fprintf(stream, "%s</testcase>\n", element ? "\"/>" : "</system-out>");
}

void count_report_junit(FILE *stream, const struct count_comparison *comparison)
{
    static const char *const elements[COUNT_CHANGES] = {
        [COUNT_MORE] = "failure", [COUNT_UNKNOWN] = "skipped", [COUNT_IGNORED] = "skipped"};
    const char *obstacle = comparison->obstacle;
    fprintf(stream,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
            "  <testsuite name=\"gpubench counts\" tests=\"%zu\" failures=\"%zu\" errors=\"%d\" "
            "skipped=\"%zu\">\n",
            comparison->row_count + 1, comparison->changes[COUNT_MORE], obstacle != NULL,
            comparison->changes[COUNT_UNKNOWN] + comparison->changes[COUNT_IGNORED]);
    write_case(stream, "the traces can be compared", obstacle ? "error" : NULL,
               obstacle           ? obstacle
               : comparison->note ? comparison->note
                                  : "");
    FOR_EACH (row, comparison->rows, comparison->row_count) {
        char *causes = describe_causes(row);
        char *message =
            text_format("%s: from %s to %s%s%s", count_change_names[row->change],
                        label_of(row->base, row->base->value).text,
                        label_of(row->count, row->count->value).text, *causes ? ". " : "", causes);
        write_case(stream, row->count->id, elements[row->change], message);
        free(message);
        free(causes);
    }
    fputs("  </testsuite>\n</testsuites>\n", stream);
}
