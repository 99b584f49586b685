#include "compare/gate.h"

#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"
#include "compare/growth.h"
#include "compare/notes.h"
#include "compare/paired.h"
#include "compare/stored.h"

#include <stdlib.h>

const char *const change_names[CHANGE_COUNT] = {"slower",  "larger",    "failed",    "missing",
                                                "skipped", "redefined", "undecided", "faster",
                                                "new",     "unchanged", "ignored"};

static enum gate change_gate(enum change change)
{
    if (change <= CHANGE_LARGER)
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

void row_doubt(struct compared_row *row, enum doubt doubt, char *note)
{
    row->change = CHANGE_UNDECIDED;
    row->gate = GATE_NOT_COMPARABLE;
    row->doubt = doubt;
    free(row->note);
    row->note = note;
}

static void worsen(struct comparison *comparison, enum gate gate)
{
    comparison->gate = gate > comparison->gate ? gate : comparison->gate;
}

static char *find_unlike_runs(const struct run_set *run_set)
{
    const struct stored_run *last = &run_set->runs[run_set->run_count - 1];
    const char *unreal = result_unreal_kind(&last->result);
    return unreal ? text_format("%s is %s, so its times are not valid GPU measurements", last->name,
                                unreal)
                  : differences_in_kind(run_set);
}

static char *find_incomplete_run(const struct run_set *run_set)
{
    for (size_t i = 0; i < run_set->run_count; i++)
        if (!run_set->runs[i].result.complete)
            return text_format("%s is from a run that did not finish", run_set->runs[i].name);
    return NULL;
}

/* Takes over the cause, which may be null. Returns whether it prevents the comparison. */
static bool obstruct(struct comparison *comparison, char *cause, bool force)
{
    if (cause && force)
        notes_add(comparison, text_format("Compared only because of --force: %s.", cause));
    if (cause && !force && !comparison->obstacle) {
        comparison->obstacle = text_format("%s; --force compares them anyway", cause);
        worsen(comparison, GATE_NOT_COMPARABLE);
    }
    const bool stands = cause && !force;
    free(cause);
    return stands;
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

/* The checks that apply whichever gate judged the row, and whatever it found. */
static void apply_limits(struct compared_row *row)
{
    if (isinf(row->threshold)) {
        row_conclude(row, CHANGE_IGNORED);
        row->doubt = DOUBT_NONE;
        row->least_seen = NAN;
        return;
    }
    if (row->gate == GATE_PASSED && doubling_found(&row->doubling, row->threshold))
        row_doubt(row, DOUBT_DOUBLED, doubling_text(&row->doubling));
    growth_judge(row);
}

/* A row for each track. Those of which `judge` has nothing to say, or all if it is null, have no
 * track. */
static struct compared_row *
judge_tracks(const struct run_set *run_set, const struct thresholds *thresholds,
             bool (*judge)(struct compared_row *, const struct run_set *))
{
    struct compared_row *rows = memory_new(run_set->track_count, sizeof *rows);
    for (size_t i = 0; i < run_set->track_count; i++) {
        rows[i] =
            (struct compared_row){.track = run_set->tracks[i],
                                  .threshold = thresholds_for(thresholds, run_set->tracks[i]->id),
                                  .least_seen = NAN,
                                  .base_us = NAN,
                                  .new_us = NAN,
                                  .ratio = ESTIMATE_UNKNOWN,
                                  .growth = {NAN, NAN},
                                  .ceiling_ratio = NAN};
        if (!judge || !judge(&rows[i], run_set))
            rows[i].track = NULL;
    }
    return rows;
}

/* A row that both gates judge gets the worse outcome. */
static bool pair_decides(const struct compared_row *pair, const struct compared_row *stored)
{
    if (!pair->track || !stored->track)
        return pair->track != NULL;
    return pair->gate == stored->gate ? stored->change == CHANGE_NEW : pair->gate > stored->gate;
}

static void judge_rows(struct comparison *comparison, const struct compare_options *options,
                       bool on_baselines)
{
    const struct run_set *run_set = comparison->run_set;
    struct compared_row *stored =
        judge_tracks(run_set, &options->thresholds, on_baselines ? stored_judge : NULL);
    struct compared_row *pairs = judge_tracks(run_set, &options->thresholds, paired_judge);
    if (!options->absolute)
        stored_doubt_the_machine(stored, run_set->track_count);

    comparison->rows = memory_new(run_set->track_count, sizeof *comparison->rows);
    for (size_t i = 0; i < run_set->track_count; i++) {
        apply_limits(&stored[i]);
        apply_limits(&pairs[i]);
        struct compared_row *row = pair_decides(&pairs[i], &stored[i]) ? &pairs[i] : &stored[i];
        if (row->track) {
            comparison->rows[comparison->row_count++] = *row;
            row->note = NULL;
        }
        free(stored[i].note);
        free(pairs[i].note);
    }
    free(stored);
    free(pairs);
    qsort(comparison->rows, comparison->row_count, sizeof *comparison->rows, worst_first);
}

/* Ignored rows do not count: they could not have failed. */
static bool tests_a_row(const struct comparison *comparison)
{
    FOR_EACH (row, comparison->rows, comparison->row_count)
        if (row->change != CHANGE_IGNORED && (!isnan(row->ratio.median) || row->growth.ran_out))
            return true;
    return false;
}

static const char *why_untested(const struct comparison *comparison)
{
    const struct run_set *run_set = comparison->run_set;
    size_t repeats = 0;
    for (size_t i = 0; i + 1 < run_set->run_count; i++)
        repeats += stored_is_repeat(run_set, i);
    if (repeats && repeats + 1 == run_set->run_count)
        return "the only baseline is the new run itself";
    if (comparison->counts[CHANGE_IGNORED])
        return "every row that could be compared is ignored";
    return run_set->run_count == 1 ? "no row has times to compare in both builds"
                                   : "no row has times to compare in both runs";
}

/* Takes `misorder` over, which may be null. */
static struct comparison judge_last_run(const struct run_set *run_set,
                                        const struct compare_options *options, char *misorder)
{
    const size_t base_count = run_set->run_count - 1;
    struct comparison comparison = {
        .run_set = run_set,
        .paired = paired_has_pairs(run_set),
        .differences =
            differences_between(run_set->runs, base_count, &run_set->runs[base_count], true)};
    const bool unlike = obstruct(&comparison, find_unlike_runs(run_set), options->force);
    obstruct(&comparison, misorder, options->force);
    obstruct(&comparison, find_incomplete_run(run_set), options->force);

    /* Pairs need no baselines, so baselines from another kind of run do not keep them from being
     * judged. */
    if (unlike && (!comparison.paired || result_unreal_kind(&run_set->runs[base_count].result)))
        return comparison;
    judge_rows(&comparison, options, base_count > 0 && !unlike);
    FOR_EACH (row, comparison.rows, comparison.row_count) {
        comparison.counts[row->change]++;
        comparison.blind_count += row->gate == GATE_PASSED && row->least_seen > row->threshold;
        worsen(&comparison, row->gate);
    }
    if (!tests_a_row(&comparison) && !comparison.obstacle) {
        comparison.obstacle = text_format("nothing was tested, as %s", why_untested(&comparison));
        worsen(&comparison, GATE_NOT_COMPARABLE);
    }
    notes_explain(&comparison, &options->thresholds);
    return comparison;
}

/* Baselines may well be newer than the run that they judge, so dates alone are no fault. But if the
 * newest run is not the one given last, the files may be in the wrong order, and it must pass too.
 * Returns why it does not, or null. The set is in order of date. */
static char *find_misorder(const struct run_set *run_set, const struct compare_options *options)
{
    const struct stored_run *newest = &run_set->runs[run_set->run_count - 1];
    if (newest->position + 1 == run_set->run_count)
        return NULL;
    struct comparison by_date = judge_last_run(run_set, options, NULL);
    size_t failing = 0;
    FOR_EACH (row, by_date.rows, by_date.row_count)
        failing += row->gate != GATE_PASSED;
    comparison_free(&by_date);
    return failing ? text_format("%s is the newest run but is not the last argument; as the new "
                                 "run it would fail on %s",
                                 newest->name, units_count_of(failing, "row").text)
                   : NULL;
}

struct comparison compare_runs(struct run_set *run_set, const struct compare_options *options)
{
    run_set_sort(run_set, false);
    char *misorder = find_misorder(run_set, options);
    run_set_sort(run_set, true);
    return judge_last_run(run_set, options, misorder);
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
