#include "report/runs/trends.h"

#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"
#include "compare/differences.h"
#include "report/figures/document.h"
#include "report/prose/phrase.h"
#include "report/tables/cells.h"

#include <stdlib.h>

enum { MOST_OPEN_PLACES = 3 };

struct differences trends_differences(const struct run_set *run_set, const struct step *step)
{
    return differences_between(&run_set->runs[step->run_before], 1, &run_set->runs[step->run],
                               false);
}

char *trends_device(const struct run_set *run_set)
{
    char *mismatch = differences_in_kind(run_set);
    char *device =
        mismatch ? text_copy("mixed GPUs or kinds of run") : phrase_device(&run_set->runs->result);
    free(mismatch);
    return device;
}

char *trends_commit(const struct stored_run *run)
{
    enum { SHA1_DIGITS = 40, SHOWN_DIGITS = 8 };
    const char *commit = result_label(&run->result, "commit");
    if (!commit || !*commit)
        return NULL;
    const size_t digits = strspn(commit, "0123456789abcdef");
    return digits >= SHA1_DIGITS ? text_format("%.*s%s", SHOWN_DIGITS, commit, commit + digits)
                                 : text_copy(commit);
}

/* Without the folder that all the runs share, which a published page should not give away. */
static const char *file_of(const struct run_set *run_set, size_t run)
{
    const char *name = run_set->runs[run].name;
    size_t shared = strlen(name);
    FOR_EACH (other, run_set->runs, run_set->run_count)
        while (shared && (name[shared - 1] != '/' || strncmp(name, other->name, shared) != 0))
            shared--;
    return name + shared;
}

/* "between commits a and b", or of the files where there are not two commits. */
static char *between(const struct run_set *run_set, size_t first, size_t second)
{
    char *a = trends_commit(&run_set->runs[first]);
    char *b = trends_commit(&run_set->runs[second]);
    char *text =
        a && b && !text_equal(a, b)
            ? text_format("between commits %s and %s", a, b)
            : text_format("between %s and %s", file_of(run_set, first), file_of(run_set, second));
    if (a && b && text_equal(a, b))
        text_append(&text, ", both of commit %s", a);
    free(a);
    free(b);
    return text;
}

static void write_title(struct page page, const struct history *history)
{
    const struct run_set *run_set = history->run_set;
    char *device = trends_device(run_set), *title = text_format("History on %s", device);
    char *line =
        text_format("%s of %s, from %.10s to %.10s", units_count_of(run_set->run_count, "run").text,
                    units_count_of(history->row_count, "row").text,
                    result_text(&run_set->runs[0].result, "date"),
                    result_text(&run_set->runs[run_set->run_count - 1].result, "date"));
    document_begin(page, title);
    page_caption(page, line);
    free(line);
    free(title);
    free(device);
}

static void write_place(struct page page, const struct run_set *run_set, const struct step *step)
{
    struct differences differences = trends_differences(run_set, step);
    char *changed = differences_text(&differences);
    char *title = between(run_set, step->run_before, step->run);
    char *line = text_format("First seen in %s, %s.%s%s", file_of(run_set, step->run),
                             result_text(&run_set->runs[step->run].result, "date"),
                             *changed ? " Also changed: " : "", changed);
    *title = 'B';
    page_heading(page, 2, NULL, title);
    page_caption(page, line);
    free(line);
    free(title);
    free(changed);
    differences_free(&differences);
}

static void add_step(struct table *table, const struct run_set *run_set, const struct step *step)
{
    static const char *const changes[][2] = {
        [TREND_TIME] = {"faster", "slower"}, [TREND_MEMORY] = {"less memory", "more memory"}};
    const struct level *level = step->level;
    struct label (*const form)(double) = step->trend->kind == TREND_TIME ? units_time : units_bytes;
    const enum tone tone = level->ratio > 1 ? TONE_BAD : TONE_GOOD;
    char *note = text_copy(level->followed_ceiling ? "a plain copy changed as much" : "");
    if (step->surely_before < step->run_before || step->surely_after > step->run) {
        char *range = between(run_set, step->surely_before, step->surely_after);
        text_append(&note, "%smay be anywhere %s", *note ? "; " : "", range);
        free(range);
    }
    table_cell(table, TONE_PLAIN, "%s", step->trend->track->id);
    table_cell(table, tone, "%s", changes[step->trend->kind][level->ratio > 1]);
    cells_figure(table, tone, phrase_factor, level->ratio);
    cells_figure(table, TONE_PLAIN, form, level[-1].value);
    cells_figure(table, TONE_PLAIN, form, level->value);
    cells_figure(table, TONE_PLAIN, units_count, (double)level->points.count);
    table_cell(table, TONE_FAINT, "%s", note);
    free(note);
}

/* Those that begin in one run. */
static void write_steps_of(struct page page, const struct history *history,
                           const struct group *steps)
{
    struct table table = {0};
    table_column(&table, "row", ALIGN_LEFT, 0);
    table_column(&table, "change", ALIGN_LEFT, 0);
    table_column(&table, "ratio", ALIGN_RIGHT, 0);
    table_column(&table, "before", ALIGN_RIGHT, 0);
    table_column(&table, "after", ALIGN_RIGHT, 0);
    table_column(&table, "runs", ALIGN_RIGHT, 1);
    table_column(&table, "note", ALIGN_LEFT, 0);
    /* Runs that did not measure a row may have met its change already. */
    const struct step *longest_unseen = &history->steps[steps->items[0]];
    FOR_EACH (index, steps->items, steps->count) {
        const struct step *step = &history->steps[*index];
        longest_unseen = step->run_before < longest_unseen->run_before ? step : longest_unseen;
        add_step(&table, history->run_set, step);
    }
    write_place(page, history->run_set, longest_unseen);
    page_table(page, &table);
}

/* The latest stand where the reader starts: at a page's top, and at a terminal's bottom. */
static void write_steps(struct page page, const struct history *history)
{
    struct group_by runs = {0};
    for (size_t i = 0; i < history->step_count; i++)
        group_by_add(&runs, i, "%zu", history->steps[i].run);
    group_by_close(&runs);
    for (size_t i = 0; i < runs.count; i++) {
        if (i == MOST_OPEN_PLACES)
            page_fold(page, "Earlier changes");
        write_steps_of(page, history,
                       &runs.groups[page.markup == MARKUP_TERMINAL ? i : runs.count - 1 - i]);
    }
    if (runs.count > MOST_OPEN_PLACES)
        page_unfold(page);
    group_by_free(&runs);
}

static double last_level(const struct trend *trend)
{
    return trend->levels[trend->level_count - 1].value;
}

static void write_rows(struct page page, const struct history *history)
{
    static const char *const headings[] = {"detects", "noise", "time", "reserved", "runs"};
    struct table table = {0};
    table_column(&table, "row", ALIGN_LEFT, 0);
    for (unsigned i = 0; i < COUNT_OF(headings); i++)
        table_column(&table, headings[i], ALIGN_RIGHT, i);
    table_column(&table, "in the last run", ALIGN_LEFT, 0);
    FOR_EACH (trend, history->trends, history->trend_count) {
        if (trend->kind != TREND_TIME)
            continue;
        const bool has_memory = trend + 1 < trend_end && trend[1].kind == TREND_MEMORY;
        const struct track_entry *last = run_set_last_entry(history->run_set, trend->track);
        const enum row_status status = last ? last->summary.status : ROW_SKIPPED;
        table_cell(&table, TONE_PLAIN, "%s", trend->track->id);
        cells_figure(&table, TONE_PLAIN, phrase_share, trend->least_seen);
        cells_figure(&table, TONE_PLAIN, phrase_share, trend->noise);
        cells_figure(&table, TONE_PLAIN, units_time, last_level(trend));
        cells_figure(&table, TONE_PLAIN, units_bytes, has_memory ? last_level(trend + 1) : NAN);
        cells_figure(&table, TONE_PLAIN, units_count, (double)trend->point_count);
        table_cell(&table, status == ROW_FAILED ? TONE_BAD : TONE_FAINT, "%s",
                   !last              ? "missing"
                   : status == ROW_OK ? ""
                                      : row_status_names[status]);
    }
    page_heading(page, 2, NULL, "Every row");
    page_caption(page, "\"detects\" is the smallest slowdown that would be found if it had begun "
                       "three runs ago. \"noise\" is the standard deviation from run to run.");
    page_table(page, &table);
}

static void write_caveats(struct page page, const struct history *history)
{
    struct sentences caveats = {0};
    const struct run_set *run_set = history->run_set;
    for (size_t i = 0; i < run_set->run_count && caveats.count == 0; i++) {
        const char *unreal = result_unreal_kind(&run_set->runs[i].result);
        if (unreal)
            sentences_add(&caveats, TONE_WARNING,
                          text_format("%s is %s, so its times are not valid GPU measurements.",
                                      file_of(run_set, i), unreal));
    }
    size_t too_short = 0;
    for (size_t i = 0; i < history->trend_count; i++) {
        const struct trend *trend = &history->trends[i];
        if (trend->kind != TREND_TIME)
            continue;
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
            text_format("Rows with fewer than the %d runs that it takes to detect a change: %zu.",
                        STEPS_LEAST_VALUES, too_short));
    bool any_stall = false;
    FOR_EACH (step, history->steps, history->step_count)
        any_stall |= step->trend->offset_us > 0;
    if (any_stall)
        sentences_add(&caveats, TONE_FAINT, text_copy(ROW_SUMMARY_OFFSET_NOTE));
    page_list(page, &caveats);
}

/* "No change" means little without the smallest change that could be detected, so both are
 * printed. */
static void write_summary(struct page page, const struct history *history)
{
    const struct track *counted = NULL;
    size_t stepped = 0;
    double least = NAN, most = NAN;
    FOR_EACH (trend, history->trends, history->trend_count) {
        if (trend->level_count > 1 && trend->track != counted) {
            counted = trend->track;
            stepped++;
        }
        if (trend->kind == TREND_TIME) {
            least = fmin(least, trend->least_seen);
            most = fmax(most, trend->least_seen);
        }
    }
    char *text = stepped ? text_format("Lasting changes in %zu of %s.", stepped,
                                       units_count_of(history->row_count, "row").text)
                         : text_copy("No lasting change.");
    if (isnan(most))
        text_append(&text, " There are too few runs to detect one.");
    else if (text_equal(phrase_share(least).text, phrase_share(most).text))
        text_append(&text, " A new slowdown of %s would have been detected.",
                    phrase_share(most).text);
    else
        text_append(&text,
                    " The smallest new slowdown that would have been detected is %s in the "
                    "steadiest row, and %s in the noisiest.",
                    phrase_share(least).text, phrase_share(most).text);
    page_paragraph(page, TONE_STRONG, text);
    free(text);
}

static void write_figures(struct page page, const char *heading, const struct figure *figures,
                          size_t count)
{
    FOR_EACH (figure, figures, count) {
        if (!figure->svg)
            continue;
        if (heading)
            page_heading(page, 2, NULL, heading);
        heading = NULL;
        document_figure(page, figure, ".");
    }
}

void trends_page(struct page page, const struct history *history, const struct gallery *gallery)
{
    size_t stepped = 0;
    FOR_EACH (trend, history->trends, history->trend_count)
        stepped += gallery->count && trend->level_count > 1;
    write_title(page, history);
    write_summary(page, history);
    write_caveats(page, history);
    write_steps(page, history);
    write_figures(page, "Rows that changed", gallery->figures, stepped);
    write_rows(page, history);
    if (gallery->count)
        write_figures(page, "Rows that did not change", gallery->figures + stepped,
                      gallery->count - stepped);
    document_end(page);
}

void trends_markdown(FILE *stream, const struct history *history)
{
    trends_page((struct page){stream, MARKUP_MARKDOWN}, history, &(struct gallery){0});
}

/* A terminal shows the end, so what matters most comes last. */
void trends_text(FILE *stream, const struct history *history)
{
    const struct page page = {stream, MARKUP_TERMINAL};
    write_title(page, history);
    write_rows(page, history);
    write_steps(page, history);
    write_caveats(page, history);
    fputc('\n', stream);
    write_summary(page, history);
}
