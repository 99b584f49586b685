#include "report/runs/trends.h"

#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"
#include "compare/conditions.h"
#include "compare/steps.h"
#include "record/emit.h"
#include "report/markup/page.h"

#include <stdlib.h>

/* Runs in between did not measure the row, and may have met the change already. */
static struct differences differences_at(const struct run_set *run_set, const struct step *step)
{
    return conditions_compare(&run_set->runs[step->run_before], 1, &run_set->runs[step->run],
                              false);
}

static double before_us(const struct step *step)
{
    return row_summary_raw_us(&step->level[-1].summary);
}

static double after_us(const struct step *step)
{
    return row_summary_raw_us(&step->level->summary);
}

const char *trends_gpu(const struct run_set *run_set)
{
    char *mismatch = conditions_mismatch(run_set);
    const bool mixed = mismatch != NULL;
    free(mismatch);
    return mixed ? "mixed GPUs or kinds of run" : result_text(&run_set->runs->result, "gpu");
}

static void write_heading(struct page page, const struct history *history)
{
    const struct run_set *run_set = history->run_set;
    const struct result *first = &run_set->runs[0].result;
    const struct result *last = &run_set->runs[run_set->run_count - 1].result;
    char *title = text_format("%s of %s on %s, from %.10s to %.10s",
                              units_count_of(run_set->run_count, "run").text,
                              units_count_of(history->trend_count, "row").text, trends_gpu(run_set),
                              result_text(first, "date"), result_text(last, "date"));
    page_heading(page, 1, NULL, title);
    free(title);
}

static void write_run(struct page page, const struct run_set *run_set, const struct step *step)
{
    const struct stored_run *run = &run_set->runs[step->run];
    const char *commit = result_label(&run->result, "commit");
    struct differences differences = differences_at(run_set, step);
    char *changed = differences_text(&differences);
    char *title = text_format("From %s%s%s%s, %s", commit ? "commit " : "", commit ? commit : "",
                              commit ? " in " : "", run->name, result_text(&run->result, "date"));
    page_heading(page, 2, NULL, title);
    if (*changed)
        page_caption(page, changed);
    free(title);
    free(changed);
    differences_free(&differences);
}

/* Writes the steps that begin in the same run as `first`, and returns the step after them. */
static size_t write_steps(struct page page, const struct history *history, size_t first)
{
    struct table table = {0};
    table_column(&table, "row", ALIGN_LEFT, 0);
    table_column(&table, "change", ALIGN_LEFT, 0);
    table_column(&table, "before", ALIGN_RIGHT, 2);
    table_column(&table, "after", ALIGN_RIGHT, 1);
    table_column(&table, "ratio", ALIGN_RIGHT, 0);
    table_column(&table, "runs", ALIGN_RIGHT, 3);
    table_column(&table, "note", ALIGN_LEFT, 0);
    const struct step *longest_unseen = &history->steps[first];
    size_t next = first;
    for (; next < history->step_count && history->steps[next].run == history->steps[first].run;
         next++) {
        const struct step *step = &history->steps[next];
        if (step->run_before < longest_unseen->run_before)
            longest_unseen = step;
        const enum tone tone = step->ratio > 1 ? TONE_BAD : TONE_GOOD;
        table_cell(&table, TONE_PLAIN, "%s", step->trend->track->id);
        table_cell(&table, tone, "%s", step->ratio > 1 ? "slower" : "faster");
        table_cell(&table, TONE_PLAIN, "%s", units_time(before_us(step)).text);
        table_cell(&table, TONE_PLAIN, "%s", units_time(after_us(step)).text);
        table_cell(&table, tone, "%.2fx", step->ratio);
        table_cell(&table, TONE_PLAIN, "%s", units_count((double)step->level->count).text);
        table_cell(&table, TONE_FAINT, "%s",
                   step->level->followed_ceiling ? "followed its ceiling" : "");
    }
    write_run(page, history->run_set, longest_unseen);
    page_table(page, &table);
    return next;
}

static void write_caveats(struct page page, const struct history *history)
{
    struct sentences caveats = {0};
    const struct run_set *run_set = history->run_set;
    for (size_t i = 0; i < run_set->run_count && caveats.count == 0; i++) {
        const char *unreal = conditions_unreal(&run_set->runs[i].result);
        if (unreal)
            sentences_add(&caveats, TONE_WARNING,
                          text_format("%s is %s, whose times are no measure of a GPU.",
                                      run_set->runs[i].name, unreal));
    }
    size_t too_short = 0;
    for (size_t i = 0; i < history->trend_count; i++) {
        const struct trend *trend = &history->trends[i];
        too_short += trend->point_count < STEPS_LEAST_VALUES;
        if (trend->redefined_count)
            sentences_add(
                &caveats, TONE_WARNING,
                text_format("%s had other parameters in %zu of its runs, which are left out.",
                            trend->track->id, trend->redefined_count));
    }
    if (too_short)
        sentences_add(
            &caveats, TONE_WARNING,
            text_format("Rows with fewer than the %d runs that it takes to show a step: %zu.",
                        STEPS_LEAST_VALUES, too_short));
    bool any_stall = false;
    FOR_EACH (step, history->steps, history->step_count)
        any_stall |= step->trend->offset_us > 0;
    if (any_stall)
        sentences_add(&caveats, TONE_FAINT, text_copy(ROW_SUMMARY_OFFSET_NOTE));
    page_list(page, &caveats);
}

static void write_history(struct page page, const struct history *history)
{
    write_heading(page, history);
    for (size_t i = 0; i < history->step_count;)
        i = write_steps(page, history, i);
    write_caveats(page, history);
    fputs(page.markup == MARKUP_TERMINAL ? "\n" : "", page.stream);

    size_t stepped = 0;
    for (size_t i = 0; i < history->trend_count; i++)
        stepped += history->trends[i].level_count > 1;
    char *summary = text_format("Lasting steps in %zu of %zu rows.", stepped, history->trend_count);
    page_paragraph(page, TONE_STRONG, stepped ? summary : "No lasting step.");
    free(summary);
}

void trends_text(FILE *stream, const struct history *history)
{
    write_history((struct page){stream, MARKUP_TERMINAL}, history);
}

void trends_markdown(FILE *stream, const struct history *history)
{
    write_history((struct page){stream, MARKUP_MARKDOWN}, history);
}

static void describe_run(cJSON *object, const struct stored_run *run)
{
    emit_text(object, "file", run->name);
    emit_text(object, "date", result_text(&run->result, "date"));
    emit_text(object, "commit", result_label(&run->result, "commit"));
    cJSON_AddBoolToObject(object, "emulated", result_flag(&run->result, "emulated"));
}

static void add_step(cJSON *list, const struct run_set *run_set, const struct step *step)
{
    cJSON *item = emit_item(list);
    emit_text(item, "id", step->trend->track->id);
    describe_run(cJSON_AddObjectToObject(item, "first_run"), &run_set->runs[step->run]);
    describe_run(cJSON_AddObjectToObject(item, "run_before"), &run_set->runs[step->run_before]);
    emit_number(item, "before_us", before_us(step), PLACES_US);
    emit_number(item, "after_us", after_us(step), PLACES_US);
    emit_number(item, "ratio", step->ratio, PLACES_RATIO);
    emit_number(item, "runs", (double)step->level->count, 0);
    cJSON_AddBoolToObject(item, "followed_ceiling", step->level->followed_ceiling);
    struct differences differences = differences_at(run_set, step);
    differences_emit(item, &differences);
    differences_free(&differences);
}

void trends_json(FILE *stream, const struct history *history)
{
    cJSON *json = emit_object();
    emit_text(json, "format", "gpubench-history");
    emit_number(json, "version", 1, 0);
    cJSON *runs = cJSON_AddArrayToObject(json, "runs"),
          *steps = cJSON_AddArrayToObject(json, "steps");
    for (size_t i = 0; i < history->run_set->run_count; i++)
        describe_run(emit_item(runs), &history->run_set->runs[i]);
    for (size_t i = 0; i < history->step_count; i++)
        add_step(steps, history->run_set, &history->steps[i]);
    emit_document(stream, json);
}
