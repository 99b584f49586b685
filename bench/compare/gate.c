#include "compare/gate.h"

#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"
#include "compare/paired.h"
#include "compare/stored.h"

#include <stdlib.h>

const char *const change_names[CHANGE_COUNT] = {"slower",    "failed",    "missing", "skipped",
                                                "redefined", "undecided", "faster",  "new",
                                                "unchanged", "ignored"};

static enum gate change_gate(enum change change)
{
    if (change == CHANGE_SLOWER)
        return GATE_REGRESSION;
    if (change == CHANGE_FAILED)
        return GATE_STRATEGY_FAILED;
    return change <= CHANGE_REDEFINED ? GATE_NOT_COMPARABLE : GATE_PASSED;
}

void row_conclude(struct compared_row *row, enum change change)
{
    row->change = change;
    row->gate = change_gate(change);
}

static void worsen(struct comparison *comparison, enum gate gate)
{
    comparison->gate = gate > comparison->gate ? gate : comparison->gate;
}

static void add_note(struct comparison *comparison, char *note)
{
    comparison->notes =
        memory_extend(comparison->notes, comparison->note_count, sizeof *comparison->notes);
    comparison->notes[comparison->note_count++] = note;
}

static char *find_unlike_runs(const struct run_set *run_set)
{
    const struct stored_run *last = &run_set->runs[run_set->run_count - 1];
    const char *unreal = conditions_unreal(&last->result);
    return unreal ? text_format("%s is %s, whose times are no measure of a GPU", last->name, unreal)
                  : conditions_mismatch(run_set);
}

static char *find_incomplete_run(const struct run_set *run_set)
{
    for (size_t i = 0; i < run_set->run_count; i++)
        if (!run_set->runs[i].result.complete)
            return text_format("%s is from a run that did not finish", run_set->runs[i].name);
    return NULL;
}

/* Takes the cause, which may be null. Returns whether it stands. */
static bool obstruct(struct comparison *comparison, char *cause, bool force)
{
    if (cause && force)
        add_note(comparison, text_format("Compared by force: %s.", cause));
    if (cause && !force) {
        comparison->obstacle = text_format("%s; --force compares all the same", cause);
        worsen(comparison, GATE_NOT_COMPARABLE);
    }
    const bool stands = cause && !force;
    free(cause);
    return stands;
}

static void judge_rows(struct comparison *comparison, const struct compare_options *options)
{
    const struct run_set *run_set = comparison->run_set;
    comparison->rows = memory_new(run_set->track_count, sizeof *comparison->rows);
    FOR_EACH (track, run_set->tracks, run_set->track_count) {
        struct compared_row row = {.track = *track,
                                   .threshold = thresholds_for(&options->thresholds, (*track)->id),
                                   .least_seen = NAN,
                                   .base_us = NAN,
                                   .new_us = NAN,
                                   .ratio = ESTIMATE_UNKNOWN,
                                   .ceiling_ratio = NAN};
        if (comparison->paired ? paired_judge(&row, run_set) : stored_judge(&row, run_set))
            comparison->rows[comparison->row_count++] = row;
        else
            free(row.note);
    }
    if (!comparison->paired && !options->absolute)
        stored_doubt_the_machine(comparison->rows, comparison->row_count);
    for (size_t i = 0; i < comparison->row_count; i++) {
        struct compared_row *row = &comparison->rows[i];
        if (isinf(row->threshold)) {
            row_conclude(row, CHANGE_IGNORED);
            row->least_seen = NAN;
        }
    }
}

static int worst_first(const void *a, const void *b)
{
    const struct compared_row *x = a, *y = b;
    if (x->change != y->change)
        return x->change < y->change ? -1 : 1;
    if (x->gate != y->gate)
        return x->gate > y->gate ? -1 : 1;
    if (islessgreater(x->ratio.median, y->ratio.median))
        return x->ratio.median > y->ratio.median ? -1 : 1;
    return strcmp(x->track->id, y->track->id);
}

static void note_doubts(struct comparison *comparison)
{
    size_t doubted = 0;
    FOR_EACH (row, comparison->rows, comparison->row_count)
        doubted += row->change == CHANGE_UNDECIDED && row->gate != GATE_PASSED;
    if (doubted && comparison->paired)
        add_note(comparison,
                 text_format(
                     "%s could not be told from the threshold. Give the run the same --threshold, "
                     "and its config a larger max_time, or more rounds if it fixes them.",
                     units_count_of(doubted, "pair").text));
    else if (doubted)
        add_note(
            comparison,
            text_format("%s slowed along with others that wait for the host or the link, so the "
                        "machine may be to blame. Run it again; --absolute blames the rows.",
                        units_count_of(doubted, "row").text));
}

static void note_offsets(struct comparison *comparison)
{
    bool any = false;
    FOR_EACH (row, comparison->rows, comparison->row_count)
        any |= !isnan(row->ratio.median) &&
               row->track->entries[row->track->entry_count - 1].summary.offset_us > 0;
    if (any)
        add_note(comparison, text_copy(ROW_SUMMARY_OFFSET_NOTE));
}

static void note_repeats(struct comparison *comparison)
{
    const struct run_set *run_set = comparison->run_set;
    for (size_t i = 0; i + 1 < run_set->run_count; i++)
        if (stored_is_repeat(run_set, i)) {
            comparison->untested = stored_is_baseline(run_set, i);
            add_note(comparison, text_format(comparison->untested
                                                 ? "%s is the new run itself, so nothing is tested."
                                                 : "%s is the new run itself, and is left out.",
                                             run_set->runs[i].name));
        }
}

static void note_shared_code(struct comparison *comparison)
{
    const char *files = result_text(&comparison->run_set->runs->result, "shared_by_plugins");
    if (comparison->paired && files && *files)
        add_note(comparison,
                 text_format("Both builds share code that is not compared: %s.", files));
}

static void note_idle_globs(struct comparison *comparison, const struct thresholds *thresholds)
{
    const struct run_set *run_set = comparison->run_set;
    const cJSON *rule;
    cJSON_ArrayForEach (rule, thresholds->by_glob) {
        bool matches = false;
        for (size_t i = 0; !matches && i < run_set->track_count; i++)
            matches = thresholds_glob_matches(rule->string, run_set->tracks[i]->id);
        if (!matches)
            add_note(comparison,
                     text_format("The threshold for \"%s\" matches no row.", rule->string));
    }
}

struct comparison compare_runs(const struct run_set *run_set, const struct compare_options *options)
{
    const size_t base_count = run_set->run_count - 1;
    struct comparison comparison = {
        .run_set = run_set,
        .paired = base_count == 0,
        .differences =
            conditions_compare(run_set->runs, base_count, &run_set->runs[base_count], true)};
    if (obstruct(&comparison, find_unlike_runs(run_set), options->force))
        return comparison;
    obstruct(&comparison, find_incomplete_run(run_set), options->force);

    judge_rows(&comparison, options);
    qsort(comparison.rows, comparison.row_count, sizeof *comparison.rows, worst_first);
    bool any_judged = false;
    FOR_EACH (row, comparison.rows, comparison.row_count) {
        comparison.counts[row->change]++;
        comparison.blind_count += row->gate == GATE_PASSED && row->least_seen > row->threshold;
        worsen(&comparison, row->gate);
        any_judged |= !isnan(row->ratio.median);
    }
    if (!any_judged && !comparison.obstacle) {
        comparison.obstacle = text_format("no row has times to compare in both %s",
                                          comparison.paired ? "builds" : "runs");
        worsen(&comparison, GATE_NOT_COMPARABLE);
    }
    note_doubts(&comparison);
    note_offsets(&comparison);
    note_repeats(&comparison);
    note_shared_code(&comparison);
    note_idle_globs(&comparison, &options->thresholds);
    return comparison;
}

void comparison_free(struct comparison *comparison)
{
    for (size_t i = 0; i < comparison->row_count; i++)
        free(comparison->rows[i].note);
    for (size_t i = 0; i < comparison->note_count; i++)
        free(comparison->notes[i]);
    differences_free(&comparison->differences);
    free(comparison->rows);
    free(comparison->notes);
    free(comparison->obstacle);
    *comparison = (struct comparison){0};
}
