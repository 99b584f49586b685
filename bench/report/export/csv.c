#include "report/export/export.h"

#include "analysis/sweep.h"
#include "base/json.h"
#include "base/memory.h"
#include "base/text.h"
#include "report/markup/glyph.h"

#include <fnmatch.h>
#include <stdlib.h>

enum { MOST_COLUMNS = 1000 };

struct sheet {
    FILE *stream;
    bool line_begun;
    struct names params, series, counters, labels;
};

static void find_columns(struct sheet *sheet, const struct result_case *c)
{
    for (size_t i = 0; i < c->param_count; i++)
        names_add(&sheet->params, c->params[i].name);
    for (size_t r = 0; r < c->row_count; r++) {
        for (size_t i = 0; i < c->rows[r].series_count; i++)
            names_add(&sheet->series, c->rows[r].series[i].name);
        for (size_t i = 0; i < c->rows[r].counter_count; i++)
            names_add(&sheet->counters, c->rows[r].counters[i].name);
    }
}

static void begin_cell(struct sheet *sheet)
{
    if (sheet->line_begun)
        fputc(',', sheet->stream);
    sheet->line_begun = true;
}

static void end_line(struct sheet *sheet)
{
    fputc('\n', sheet->stream);
    sheet->line_begun = false;
}

/* Spreadsheets run a cell that starts like a formula, quoted or not, unless an apostrophe comes
 * first. They skip blanks before they look, and some end a cell at a semicolon. */
static void put_text(struct sheet *sheet, const char *text)
{
    begin_cell(sheet);
    if (!text)
        return;
    fputc('"', sheet->stream);
    for (bool at_start = true; *text;) {
        const struct glyph glyph = glyph_next(&text);
        const char first = *glyph.bytes;
        if (at_start && strchr("=+-@", first))
            fputc('\'', sheet->stream);
        if (first == '"')
            fputc('"', sheet->stream);
        fwrite(glyph.bytes, 1, glyph.length, sheet->stream);
        at_start = first == ';' || (at_start && (first == ' ' || first == '"'));
    }
    fputc('"', sheet->stream);
}

static void put_number(struct sheet *sheet, double number)
{
    begin_cell(sheet);
    if (!isnan(number))
        fprintf(sheet->stream, "%.15g", number);
}

static void put_flag(struct sheet *sheet, bool flag)
{
    begin_cell(sheet);
    fputs(flag ? "true" : "false", sheet->stream);
}

static void put_name(struct sheet *sheet, const char *start, const char *ending)
{
    char *heading = text_format("%s%s", start, ending);
    put_text(sheet, heading);
    free(heading);
}

static const char *const fixed[] = {"id",        "gpu",     "date",     "emulated",  "smoke",
                                    "benchmark", "suite",   "strategy", "status",    "reason",
                                    "winner",    "rank_by", "bytes",    "ceiling_us"};

static bool is_fixed(const char *heading)
{
    for (size_t i = 0; i < COUNT_OF(fixed); i++)
        if (text_equal(fixed[i], heading))
            return true;
    return text_equal(heading, "file");
}

/* A task's parameters have any names, and no two columns may share one. */
static bool needs_prefix(const struct sheet *sheet, const char *param)
{
    return is_fixed(param) || names_find(sheet->counters, param) < sheet->counters.count ||
           fnmatch("*_us", param, 0) == 0 || strchr(param, '.');
}

static void put_headings(struct sheet *sheet)
{
    static const char *const figures[] = {"_us", "_low_us", "_high_us"};
    for (size_t i = 0; i < COUNT_OF(fixed); i++)
        put_text(sheet, fixed[i]);
    FOR_EACH (param, sheet->params.items, sheet->params.count)
        put_name(sheet, needs_prefix(sheet, *param) ? "params." : "", *param);
    for (size_t i = 0; i < sheet->series.count; i++)
        for (size_t figure = 0; figure < COUNT_OF(figures); figure++)
            put_name(sheet, sheet->series.items[i], figures[figure]);
    FOR_EACH (counter, sheet->counters.items, sheet->counters.count)
        put_name(sheet, is_fixed(*counter) ? "counters." : "", *counter);
    put_text(sheet, "file");
    FOR_EACH (label, sheet->labels.items, sheet->labels.count)
        put_name(sheet, "labels.", *label);
    end_line(sheet);
}

static void put_fixed(struct sheet *sheet, const struct result *result, const struct result_case *c,
                      const struct row *row)
{
    char *id = row_id(c, row);
    put_text(sheet, id);
    put_text(sheet, result_text(result, "gpu"));
    put_text(sheet, result_text(result, "date"));
    put_flag(sheet, result_flag(result, "emulated"));
    put_flag(sheet, result_flag(result, "smoke"));
    put_text(sheet, c->benchmark);
    put_text(sheet, c->suite);
    put_text(sheet, row->name);
    put_text(sheet, row_status_names[row->status]);
    put_text(sheet, row->reason);
    put_flag(sheet, winners_include(c->verdict.repeated, row->name));
    put_text(sheet, case_ranking(c));
    put_number(sheet, c->bytes);
    put_number(sheet, row_median(c->ceiling, c->rank_by));
    free(id);
}

static void put_figures(struct sheet *sheet, const struct result_case *c, const struct row *row)
{
    for (size_t i = 0; i < sheet->params.count; i++) {
        const struct setting *param = case_param(c, sheet->params.items[i]);
        if (param && param->text)
            put_text(sheet, param->text);
        else
            put_number(sheet, param ? param->number : NAN);
    }
    for (size_t i = 0; i < sheet->series.count; i++) {
        const struct series *series = row_series(row, sheet->series.items[i]);
        const struct estimate us = series ? series->us : ESTIMATE_UNKNOWN;
        put_number(sheet, us.median);
        put_number(sheet, us.low);
        put_number(sheet, us.high);
    }
    for (size_t i = 0; i < sheet->counters.count; i++)
        put_number(sheet, row_counter(row, sheet->counters.items[i]));
}

static void put_lines(struct sheet *sheet, const struct export_file *file)
{
    FOR_EACH (c, file->result.cases, file->result.case_count) {
        FOR_EACH (row, c->rows, c->row_count) {
            put_fixed(sheet, &file->result, c, row);
            put_figures(sheet, c, row);
            put_text(sheet, file->name);
            FOR_EACH (label, sheet->labels.items, sheet->labels.count)
                put_text(sheet, result_label(&file->result, *label));
            end_line(sheet);
        }
    }
}

static bool fits(const struct sheet *sheet)
{
    return sheet->params.count + sheet->series.count + sheet->counters.count +
               sheet->labels.count <=
           MOST_COLUMNS;
}

bool export_csv(FILE *stream, const struct export_file *files, size_t count, struct error *error)
{
    struct sheet sheet = {stream};
    FOR_EACH (file, files, count) {
        const cJSON *label, *labels = json_member(file->result.environment, "labels");
        cJSON_ArrayForEach (label, labels)
            if (fits(&sheet))
                names_add(&sheet.labels, label->string);
        for (size_t i = 0; fits(&sheet) && i < file->result.case_count; i++)
            find_columns(&sheet, &file->result.cases[i]);
    }
    if (fits(&sheet)) {
        put_headings(&sheet);
        FOR_EACH (file, files, count)
            put_lines(&sheet, file);
    }
    free(sheet.params.items);
    free(sheet.series.items);
    free(sheet.counters.items);
    free(sheet.labels.items);
    return fits(&sheet) ||
           error_set(error, "more than %d different parameters, metrics, counters and labels",
                     MOST_COLUMNS);
}
