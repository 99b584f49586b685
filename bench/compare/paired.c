#include "compare/paired.h"

#include "analysis/pair.h"
#include "base/memory.h"
#include "base/text.h"
#include "compare/growth.h"

#include <stdlib.h>

static const struct row_summary *in_last_run(const struct track *track,
                                             const struct run_set *run_set)
{
    const struct track_entry *entry = run_set_last_entry(run_set, track);
    return entry ? &entry->summary : NULL;
}

bool paired_has_pairs(const struct run_set *run_set)
{
    FOR_EACH (track, run_set->tracks, run_set->track_count) {
        const struct row_summary *summary = in_last_run(*track, run_set);
        if (summary && summary->is_base)
            return true;
    }
    return false;
}

/* The row's other build, or null. */
static const struct row_summary *partner_of(const struct track *track, bool is_base,
                                            const struct run_set *run_set)
{
    char *id = is_base
                   ? text_format("%.*s", (int)(strlen(track->id) - strlen(PAIR_SUFFIX)), track->id)
                   : text_format("%s" PAIR_SUFFIX, track->id);
    const struct track *partner = run_set_track(run_set, id);
    free(id);
    return in_last_run(partner, run_set);
}

static void judge_times(struct compared_row *row, const struct row_summary *now,
                        const struct row_summary *base)
{
    const struct estimate ratio = row->ratio = now->over_base;
    row->bound = now->bound;
    doubling_add(&row->doubling, now, base, "its older build", now->offset_us);

    /* A decided pair detects a slowdown of its threshold; any other only one above its interval. */
    row->least_seen = pair_is_decided(ratio, row->threshold) ? row->threshold : ratio.high - 1;

    if (!pair_is_decided(ratio, row->threshold))
        row_doubt(row, DOUBT_PAIR,
                  text_copy(isnan(ratio.low) ? "too few rounds" : "too close to the threshold"));
    else if (ratio.low > 1 + row->threshold)
        row_conclude(row, CHANGE_SLOWER);
    else
        row_conclude(row, ratio.high < 1 / (1 + row->threshold) ? CHANGE_FASTER : CHANGE_UNCHANGED);
}

bool paired_judge(struct compared_row *row, const struct run_set *run_set)
{
    const struct row_summary *now = in_last_run(row->track, run_set);
    if (!now)
        return false;
    const struct row_summary *base = partner_of(row->track, now->is_base, run_set);
    row->paired = true;
    if (now->is_base) {
        row->base_us = row_summary_raw_us(now);
        row_conclude(row, CHANGE_MISSING);
        return !base && now->status == ROW_OK;
    }
    row->new_us = row_summary_raw_us(now);
    row->base_us = base ? row_summary_raw_us(base) : NAN;
    const bool ran_before = base && base->status == ROW_OK;
    if (ran_before)
        growth_note(row, base->reserved_bytes, now);
    if (base && base->status == ROW_FAILED && now->status != ROW_FAILED) {
        row_conclude(row, CHANGE_FAILED);
        row->note = text_format("its older build failed: %s", base->reason);
        return true;
    }
    if (now->status != ROW_OK) {
        row_conclude(row, now->status == ROW_FAILED ? CHANGE_FAILED : CHANGE_SKIPPED);
        row->note = text_copy(now->reason);
        return ran_before || now->status == ROW_FAILED;
    }
    if (ran_before)
        judge_times(row, now, base);
    else
        row_conclude(row, CHANGE_NEW);
    return now->is_plugged || base;
}
