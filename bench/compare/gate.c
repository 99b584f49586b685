#include "compare/gate.h"

#include "analysis/stats.h"
#include "base/memory.h"
#include "base/text.h"
#include "compare/noise.h"

#include <stdlib.h>

const char *const change_names[CHANGE_COUNT] = {"slower",    "failed",    "missing", "skipped",
                                                "redefined", "undecided", "faster",  "new",
                                                "unchanged", "ignored"};

enum gate change_gate(enum change change)
{
    if (change == CHANGE_SLOWER)
        return GATE_REGRESSION;
    if (change == CHANGE_FAILED)
        return GATE_STRATEGY_FAILED;
    return change <= CHANGE_REDEFINED ? GATE_NOT_COMPARABLE : GATE_PASSED;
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

/* Says what became of the row, or leaves it undecided if there are times to judge. Returns false
 * for a row with nothing to say: it never ran, and does not fail now. */
static bool match(struct compared_row *row, size_t new_run)
{
    const struct track *track = row->track;
    const struct track_entry *last = &track->entries[track->entry_count - 1];
    const struct track_entry *now = last->run == new_run ? last : NULL;
    bool measured_before = false;
    for (const struct track_entry *entry = track->entries; entry <= last && entry != now; entry++) {
        if (entry->summary.status != ROW_OK)
            continue;
        measured_before = true;
        row->base_us = entry->summary.us;
        if (now && now->summary.status == ROW_OK && !row->note)
            row->note = entry_difference(entry, now);
    }
    if (!now) {
        row->change = CHANGE_MISSING;
        return measured_before;
    }
    row->new_us = now->summary.us;
    if (now->summary.status != ROW_OK) {
        row->change = now->summary.status == ROW_FAILED ? CHANGE_FAILED : CHANGE_SKIPPED;
        row->note = text_copy(now->summary.reason);
        return measured_before || row->change == CHANGE_FAILED;
    }
    row->change = !measured_before ? CHANGE_NEW : row->note ? CHANGE_REDEFINED : CHANGE_UNDECIDED;
    return true;
}

static void match_rows(struct comparison *comparison, const struct thresholds *thresholds)
{
    const struct run_set *run_set = comparison->run_set;
    comparison->rows = memory_new(run_set->track_count, sizeof *comparison->rows);
    for (size_t i = 0; i < run_set->track_count; i++) {
        struct compared_row row = {.track = run_set->tracks[i],
                                   .threshold = thresholds_for(thresholds, run_set->tracks[i]->id),
                                   .base_us = NAN,
                                   .new_us = NAN,
                                   .ratio = ESTIMATE_UNKNOWN,
                                   .ceiling_ratio = NAN};
        if (!match(&row, run_set->run_count - 1)) {
            free(row.note);
            continue;
        }
        row.change = isinf(row.threshold) ? CHANGE_IGNORED : row.change;
        comparison->rows[comparison->row_count++] = row;
    }
}

static int worst_first(const void *a, const void *b)
{
    const struct compared_row *x = a, *y = b;
    if (x->change != y->change)
        return x->change < y->change ? -1 : 1;
    if (islessgreater(x->ratio.median, y->ratio.median))
        return x->ratio.median > y->ratio.median ? -1 : 1;
    return strcmp(x->track->id, y->track->id);
}

static void note_ceilings(struct comparison *comparison, bool on_device)
{
    double *ratios = memory_new(comparison->row_count, sizeof *ratios);
    size_t count = 0;
    for (size_t i = 0; i < comparison->row_count; i++) {
        const struct compared_row *row = &comparison->rows[i];
        if (row->followed_ceiling && (row->bound == BOUND_DEVICE) == on_device)
            ratios[count++] = row->ceiling_ratio;
    }
    if (count > 0)
        add_note(comparison,
                 text_format("The %s changed: a plain copy takes %.2f times as long, and %zu %s "
                             "followed it. --absolute gates on raw times.",
                             on_device ? "device's memory speed" : "link",
                             stats_median(ratios, count), count, count == 1 ? "row" : "rows"));
    free(ratios);
}

static void note_cpu(struct comparison *comparison, double ratio)
{
    static const double notable_ratio = 1.05;
    if (fmax(ratio, 1 / ratio) > notable_ratio)
        add_note(
            comparison,
            text_format("The CPU's speed changed: a fixed loop takes %.2f times as long.", ratio));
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
        .differences =
            conditions_compare(run_set->runs, base_count, &run_set->runs[base_count], true)};
    if (obstruct(&comparison, find_unlike_runs(run_set), options->force))
        return comparison;
    obstruct(&comparison, find_incomplete_run(run_set), options->force);

    match_rows(&comparison, &options->thresholds);
    const struct host_change host = conditions_host_change(run_set);
    judge_rows(comparison.rows, comparison.row_count, run_set->run_count, host, options->absolute);
    qsort(comparison.rows, comparison.row_count, sizeof *comparison.rows, worst_first);
    bool any_judged = false;
    for (size_t i = 0; i < comparison.row_count; i++) {
        comparison.counts[comparison.rows[i].change]++;
        worsen(&comparison, change_gate(comparison.rows[i].change));
        any_judged |= !isnan(comparison.rows[i].ratio.median);
    }
    if (!any_judged && !comparison.obstacle) {
        comparison.obstacle = text_copy("no row has times to compare in both runs");
        worsen(&comparison, GATE_NOT_COMPARABLE);
    }
    note_ceilings(&comparison, false);
    note_ceilings(&comparison, true);
    note_cpu(&comparison, host.cpu_ratio);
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
