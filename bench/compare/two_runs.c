#include "compare/two_runs.h"

#include "base/memory.h"
#include "base/text.h"
#include "compare/stored.h"
#include "compare/thresholds.h"

#include <stdlib.h>

const char *const time_change_names[TIME_CHANGES] = {"slower", "faster", "unchanged", "undecided"};

static bool has_two_times(const struct track *track)
{
    return track->entry_count == 2 && track->entries[0].summary.status == ROW_OK &&
           track->entries[1].summary.status == ROW_OK;
}

/* Without regard to the other rows. The gate passes over an older build's row, which is then the
 * same or undecided. */
static struct row_change change_of(const struct compared_row *row)
{
    const struct row_summary *base = &row->track->entries[0].summary;
    const double ratio =
        row_summary_us(&row->track->entries[1].summary, base->offset_us) / base->us;
    struct row_change found = {text_copy(row->track->id), TIME_UNDECIDED, base->bound};
    if (row->change == CHANGE_SLOWER)
        found.change = TIME_SLOWER;
    else if (row->doubt == DOUBT_ROUNDS)
        found.doubt = "It has too few rounds";
    else if (doubling_found(&row->doubling, DEFAULT_THRESHOLD))
        found.doubt = "A few slow rounds make its mean differ by a factor of 2 or more";
    else if (ratio <= 1 + DEFAULT_THRESHOLD)
        found.change = TIME_SAME;
    return found;
}

static int in_order(const void *a, const void *b)
{
    return strcmp(((const struct row_change *)a)->id, ((const struct row_change *)b)->id);
}

/* A row that is faster in `later` counts as the same. */
static struct two_runs find_slowdowns(const struct result *base, const struct result *later)
{
    struct run_set run_set = {0};
    run_set_add(&run_set, base, "");
    run_set_add(&run_set, later, "");
    struct compared_row *rows = memory_new(run_set.track_count, sizeof *rows);
    struct two_runs runs = {memory_new(run_set.track_count, sizeof *runs.rows)};
    FOR_EACH (track, run_set.tracks, run_set.track_count) {
        if (!has_two_times(*track))
            continue;
        struct compared_row *row = &rows[runs.count];
        *row = (struct compared_row){.track = *track,
                                     .change = CHANGE_NEW,
                                     .threshold = DEFAULT_THRESHOLD,
                                     .ratio = ESTIMATE_UNKNOWN};
        stored_judge(row, &run_set);
        runs.rows[runs.count++] = change_of(row);
    }

    /* Between two GPU models the machine is what is being compared, so it excuses nothing. */
    if (text_equal(result_text(base, "gpu"), result_text(later, "gpu")))
        stored_doubt_the_machine(rows, runs.count);
    for (size_t i = 0; i < runs.count; i++) {
        if (runs.rows[i].change == TIME_SLOWER && rows[i].change != CHANGE_SLOWER) {
            runs.rows[i].change = TIME_UNDECIDED;
            runs.rows[i].doubt =
                "A plain copy or similar rows changed too, so the machine may be the cause";
        }
        free(rows[i].note);
    }
    free(rows);
    run_set_free(&run_set);
    qsort(runs.rows, runs.count, sizeof *runs.rows, in_order);
    return runs;
}

struct two_runs two_runs_judge(const struct result *before, const struct result *after)
{
    struct two_runs runs = find_slowdowns(before, after), swapped = find_slowdowns(after, before);
    for (size_t i = 0; i < runs.count; i++) {
        const struct row_change *back = &swapped.rows[i];
        if (runs.rows[i].change != TIME_SAME)
            continue;
        runs.rows[i].change = back->change == TIME_SLOWER ? TIME_FASTER : back->change;
        runs.rows[i].doubt = back->doubt;
    }
    two_runs_free(&swapped);
    return runs;
}

const struct row_change *two_runs_row(const struct two_runs *runs, const char *id)
{
    const struct row_change wanted = {(char *)id};
    return runs->count ? bsearch(&wanted, runs->rows, runs->count, sizeof wanted, in_order) : NULL;
}

void two_runs_free(struct two_runs *runs)
{
    FOR_EACH (row, runs->rows, runs->count)
        free(row->id);
    free(runs->rows);
    *runs = (struct two_runs){0};
}
