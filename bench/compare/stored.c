#include "compare/stored.h"

#include "analysis/stats.h"
#include "base/group_by.h"
#include "base/memory.h"
#include "base/text.h"
#include "compare/growth.h"

#include <stdlib.h>

bool stored_is_repeat(const struct run_set *run_set, size_t run)
{
    return run_set->runs[run].fingerprint == run_set->runs[run_set->run_count - 1].fingerprint;
}

/* A row in the baselines that measured it, the latest first. */
struct past {
    const struct track_entry **entries;
    size_t count;
    double offset_us; /* the latest's, for them all and for the new run */
};

static struct past past_of(const struct track *track, const struct run_set *run_set)
{
    struct past past = {memory_new(track->entry_count, sizeof *past.entries)};
    for (size_t i = track->entry_count; i-- > 0;)
        if (track->entries[i].summary.status == ROW_OK &&
            !stored_is_repeat(run_set, track->entries[i].run))
            past.entries[past.count++] = &track->entries[i];
    past.offset_us = past.count ? past.entries[0]->summary.offset_us : 0;
    return past;
}

/* The median of each figure. */
static struct row_summary middle_of(struct past past)
{
    const size_t count = past.count;
    double *times = memory_new(3 * count, sizeof *times);
    double *scatters = times + count, *ceilings = scatters + count;
    size_t ceiling_count = 0;
    for (size_t i = 0; i < count; i++) {
        const struct row_summary *summary = &past.entries[i]->summary;
        times[i] = row_summary_us(summary, past.offset_us);
        scatters[i] = summary->scatter;
        if (!isnan(summary->ceiling_us))
            ceilings[ceiling_count++] = summary->ceiling_us;
    }
    const struct row_summary middle = {.us = stats_median(times, count),
                                       .scatter = stats_median(scatters, count),
                                       .ceiling_us = stats_median(ceilings, ceiling_count)};
    free(times);
    return middle;
}

static double past_us(struct past past, size_t i)
{
    return row_summary_us(&past.entries[i]->summary, past.offset_us);
}

static struct past recent_of(struct past past)
{
    past.count = size_min(past.count, STORED_RECENT_BASELINES);
    return past;
}

/* Of an even count, the faster of the two in the middle: the other may be a run that failed the
 * gate. */
static size_t middle_run(struct past past)
{
    double *times = memory_new(past.count, sizeof *times);
    for (size_t i = 0; i < past.count; i++)
        times[i] = past_us(past, i);
    const double median = stats_median(times, past.count);
    size_t middle = 0;
    for (size_t i = 1; i < past.count; i++)
        if (times[i] <= median && (times[middle] > median || times[i] > times[middle]))
            middle = i;
    free(times);
    return middle;
}

/* In `room`, those that are not twice or half the middle one. Such a difference is no noise, and
 * among so few it would pass for enough to hide anything. */
static struct past typical_of(struct past recent,
                              const struct track_entry *room[STORED_RECENT_BASELINES])
{
    const size_t middle = middle_run(recent);
    const double middle_us = past_us(recent, middle);
    struct past typical = {room, 0, recent.offset_us};
    for (size_t i = 0; i < recent.count; i++) {
        const double us = past_us(recent, i);
        if (i == middle || fmax(us, middle_us) < DOUBLING_FACTOR * fmin(us, middle_us))
            room[typical.count++] = recent.entries[i];
    }
    return typical;
}

static double scatter_between_runs(struct past recent)
{
    double logs[STORED_RECENT_BASELINES];
    for (size_t i = 0; i < recent.count; i++)
        logs[i] = log(past_us(recent, i));
    return stats_quartile_range(logs, recent.count);
}

/* The middle one of them all counts too, or small steps could double a row without ever failing. */
static void look_for_doubling(struct compared_row *row, struct past past,
                              const struct row_summary *now, const struct run_set *run_set)
{
    const size_t middle = middle_run(past);
    for (size_t i = 0; i < past.count; i++)
        if (i < STORED_RECENT_BASELINES || i == middle)
            doubling_add(&row->doubling, now, &past.entries[i]->summary,
                         run_set->runs[past.entries[i]->run].name, past.offset_us);
}

static void judge_times(struct compared_row *row, struct past past, const struct row_summary *now)
{
    const struct track_entry *room[STORED_RECENT_BASELINES] = {past.entries[0]};
    const struct past typical = typical_of(recent_of(past), room);
    const struct row_summary base = middle_of(typical);
    row->bound = typical.entries[0]->summary.bound;
    row->peers = row->bound == BOUND_LINK && base.ceiling_us < STORED_PCIE_PEER_FRACTION * base.us
                     ? BOUND_HOST
                     : row->bound;
    const double scatter = fmax(fmax(base.scatter, now->scatter), scatter_between_runs(typical));
    const double noise = fmax(exp(STORED_RANGES_IN_NOISE * scatter),
                              row->bound == BOUND_DEVICE ? 1 : 1 + STORED_HOST_NOISE);
    const double ratio = row_summary_us(now, past.offset_us) / base.us,
                 allowed = 1 + row->threshold;
    const double limit = fmin(noise, DOUBLING_FACTOR);

    row->base_us = base.us - past.offset_us;
    row->ratio = (struct estimate){ratio, ratio / noise, ratio * noise};
    row->ceiling_ratio = now->ceiling_us / base.ceiling_us;
    row->least_seen = fmax(row->threshold, limit - 1);
    if (ratio > allowed && ratio >= limit)
        row_conclude(row, CHANGE_SLOWER);
    else if (ratio > allowed && isinf(scatter))
        row_doubt(row, DOUBT_ROUNDS, text_copy("too few rounds"));
    else if (1 / ratio > allowed && 1 / ratio >= limit)
        row_conclude(row, CHANGE_FASTER);
    else
        row_conclude(row, fmax(ratio, 1 / ratio) > allowed ? CHANGE_UNDECIDED : CHANGE_UNCHANGED);
    if (row->change == CHANGE_UNDECIDED && !row->note)
        row->note = text_copy("within the noise");
}

/* The middle of the recent counts or, like middle_run, the lower of the two there. */
static double middle_bytes(struct past past)
{
    double bytes[STORED_RECENT_BASELINES + 1];
    size_t count = 0;
    for (size_t i = 0; i < past.count && count < STORED_RECENT_BASELINES; i++)
        if (!isnan(past.entries[i]->summary.reserved_bytes))
            bytes[count++] = past.entries[i]->summary.reserved_bytes;
    if (count && count % 2 == 0)
        bytes[count++] = 0;
    return stats_median(bytes, count);
}

bool stored_judge(struct compared_row *row, const struct run_set *run_set)
{
    if (row->track->entries->summary.is_base)
        return false;
    const struct track_entry *last = run_set_last_entry(run_set, row->track);
    const struct row_summary *now = last ? &last->summary : NULL;
    const struct past past = past_of(row->track, run_set);
    row->base_us = past.count ? row_summary_raw_us(&past.entries[0]->summary) : NAN;
    row->new_us = now ? row_summary_raw_us(now) : NAN;
    if (!now) {
        row_conclude(row, CHANGE_MISSING);
    } else if (now->status != ROW_OK) {
        row_conclude(row, now->status == ROW_FAILED ? CHANGE_FAILED : CHANGE_SKIPPED);
        row->note = text_copy(now->reason);
    } else {
        for (size_t i = 0; i < past.count && !row->note; i++)
            row->note = entry_difference(past.entries[i], last);
        if (past.count == 0 || row->note) {
            row_conclude(row, row->note ? CHANGE_REDEFINED : CHANGE_NEW);
        } else {
            judge_times(row, past, now);
            look_for_doubling(row, past, now, run_set);
        }
    }
    if (now && past.count && row->change != CHANGE_REDEFINED)
        growth_note(row, middle_bytes(past), now);
    free(past.entries);
    return past.count > 0 || row->change == CHANGE_FAILED || row->change == CHANGE_NEW;
}

static bool waits_for_machine(const struct compared_row *row)
{
    return !isnan(row->ratio.median) && row->bound != BOUND_DEVICE;
}

/* For each row, the median ratio of the rows that wait for the machine and share its key. NaN where
 * they are too few. */
static double *common_ratios(const struct compared_row *rows, size_t count,
                             size_t (*key)(const struct compared_row *))
{
    struct group_by peers = {0};
    double *common = memory_new(2 * count, sizeof *common), *ratios = common + count;
    for (size_t i = 0; i < count; i++)
        if (waits_for_machine(&rows[i]))
            group_by_add(&peers, i, "%zu", key(&rows[i]));
    group_by_close(&peers);
    FOR_EACH (group, peers.groups, peers.count) {
        for (size_t i = 0; i < group->count; i++)
            ratios[i] = rows[group->items[i]].ratio.median;
        const double ratio =
            group->count >= STORED_LEAST_PEERS ? stats_median(ratios, group->count) : NAN;
        FOR_EACH (item, group->items, group->count)
            common[*item] = ratio;
    }
    group_by_free(&peers);
    return common;
}

static size_t peers_key(const struct compared_row *row)
{
    return row->peers;
}

/* The rows of a case take turns, so a busy host affects them equally. */
static size_t case_key(const struct compared_row *row)
{
    return row->track->entries[row->track->entry_count - 1].case_index * BOUND_COUNT + row->peers;
}

/* If the ceiling or similar rows slowed by more than the threshold, the row is slower only if it
 * slowed clearly more than they did. Otherwise it is undecided, and passes only if their slowdown
 * is within the usual drift. */
static void allow_for(struct compared_row *row, double peers)
{
    const double ceiling = row->bound == BOUND_LINK ? row->ceiling_ratio : NAN;
    const double drift = fmax(peers, ceiling), noise = 1 + row->least_seen, limit = drift * noise;
    if (!(drift > 1 + row->threshold))
        return;
    const bool is_usual = drift <= 1 + STORED_USUAL_DRIFT;
    if (is_usual)
        row->least_seen = fmax(row->least_seen, fmin(limit, DOUBLING_FACTOR) - 1);
    if (row->change != CHANGE_SLOWER || row->ratio.median > limit)
        return;
    row->followed_ceiling = ceiling > 1 + row->threshold && row->ratio.median <= ceiling * noise;
    char *note = row->followed_ceiling ? text_format("a plain copy slowed too, %.2fx", ceiling)
                                       : text_format("similar rows slowed too, %.2fx", peers);
    if (is_usual) {
        row_conclude(row, CHANGE_UNDECIDED);
        row->note = note;
    } else {
        row_doubt(row, DOUBT_MACHINE, note);
    }
}

void stored_doubt_the_machine(struct compared_row *rows, size_t count)
{
    double *in_run = common_ratios(rows, count, peers_key);
    double *in_case = common_ratios(rows, count, case_key);
    for (size_t i = 0; i < count; i++)
        if (waits_for_machine(&rows[i]))
            allow_for(&rows[i], fmax(in_run[i], in_case[i]));
    free(in_run);
    free(in_case);
}
