#include "compare/noise.h"

#include "analysis/stats.h"
#include "base/memory.h"
#include "base/text.h"

#include <stdlib.h>

/* The chance that noise alone fails any row of a comparison. Each row gets an equal part. */
static const double false_alarm_chance = 0.005;

/* How far rows move between two runs of the same code. */
static const struct {
    double alone;    /* the standard deviation of one row against its peers */
    double together; /* the most that all the rows of the kind move as one */
    bool on_cpu;     /* and then as much further as the CPU's own speed has moved */
} floors[BOUND_COUNT] = {
    [BOUND_DEVICE] = {0.014, 0.04},
    [BOUND_LINK] = {0.018, 0.03},
    [BOUND_HOST] = {0.035, 0.10, .on_cpu = true},
    [BOUND_LATENCY] = {0.03, 0.18, .on_cpu = true},
    [BOUND_ALLOCATOR] = {0.03, 0.10, .on_cpu = true},
};

/* Rows do not all follow their peers' drift equally: they scatter by this share of it. */
static const double uneven_drift = 0.2;

/* On a crowded host the driver's calls, which need the caches, slow far more than the CPU's fixed
 * loop: to twice their time, while the loop took 6% to 35% longer. */
static const double crowded_cpu_ratio = 1.03, crowded_factor = 2.2;

/* The floor counts for as much as this many baselines, so that two that happen to agree do not make
 * the gate nervous. */
static const double floor_weight = 4;

/* With fewer, one slow row would pass for a slow machine. */
enum { LEAST_PEERS = 3 };

/* How far each run's rows lie from their baselines, kind by kind. */
struct drift {
    double *shifts;
    size_t count;
    double common; /* their median, or 0 if they are too few */
};

struct court {
    struct drift (*drifts)[BOUND_COUNT]; /* by run */
    double deviations;                   /* how many standard errors noise may reach */
    double cpu_shift;
    bool crowded; /* a slower CPU, and no new software that could be to blame instead */
    bool absolute;
};

/* The middle of the row's baselines. The last entry is the new run's. */
static struct row_summary baseline_of(const struct track *track)
{
    double *times = memory_new(track->entry_count, sizeof *times);
    double *shares = memory_new(track->entry_count, sizeof *shares);
    struct row_summary baseline = {0};
    size_t count = 0, share_count = 0;
    for (size_t i = 0; i + 1 < track->entry_count; i++) {
        const struct row_summary *summary = &track->entries[i].summary;
        if (summary->status != ROW_OK)
            continue;
        times[count++] = summary->us;
        if (!isnan(summary->ceiling_us))
            shares[share_count++] = summary->ceiling_us / summary->us;
        baseline.error = hypot(baseline.error, summary->error);
        baseline.bound = summary->bound > baseline.bound ? summary->bound : baseline.bound;
    }
    baseline.us = stats_median(times, count);
    baseline.ceiling_us = baseline.us * stats_median(shares, share_count);
    baseline.error /= (double)count;
    free(times);
    free(shares);
    return baseline;
}

/* The row's change, less what its ceiling accounts for. */
static double own_shift(const struct row_summary *baseline, const struct row_summary *summary)
{
    return log(summary->us / baseline->us) - row_summary_followed(baseline, summary);
}

static void gather_shifts(struct court *court, const struct track *track,
                          const struct row_summary *baseline)
{
    for (size_t i = 0; i < track->entry_count; i++) {
        const struct track_entry *entry = &track->entries[i];
        struct drift *drift = &court->drifts[entry->run][baseline->bound];
        if (entry->summary.status != ROW_OK)
            continue;
        drift->shifts = memory_extend(drift->shifts, drift->count, sizeof *drift->shifts);
        drift->shifts[drift->count++] = own_shift(baseline, &entry->summary);
    }
}

static void settle(struct drift *drift)
{
    drift->common = drift->count >= LEAST_PEERS ? stats_median(drift->shifts, drift->count) : 0;
    free(drift->shifts);
    drift->shifts = NULL;
}

/* The floor, moved towards what the baselines show of the row's noise between runs. */
static double noise_between_runs(const struct court *court, const struct track *track,
                                 const struct row_summary *baseline)
{
    double count = 0, sum = 0, squares = 0;
    for (size_t i = 0; i + 1 < track->entry_count; i++) {
        const struct track_entry *entry = &track->entries[i];
        if (entry->summary.status != ROW_OK)
            continue;
        const double shift = own_shift(baseline, &entry->summary) -
                             court->drifts[entry->run][baseline->bound].common;
        count++;
        sum += shift;
        squares += shift * shift;
    }
    /* The factor of 2 turns the variance of a run into that of the difference between two. */
    const double seen = 2 * fmax(squares - sum * sum / count, 0);
    const double assumed = floor_weight * pow(floors[baseline->bound].alone, 2);
    return sqrt((assumed + seen) / (floor_weight + count - 1));
}

/* A faster link can make up for a row's own slowdown. Such a row takes no longer and so cannot
 * fail, but it is not known to be unchanged either. */
static bool fell_behind_ceiling(const struct compared_row *row, double allowed)
{
    return row->bound == BOUND_LINK && row->ceiling_ratio < 1 &&
           log(row->ratio.median / row->ceiling_ratio) > allowed;
}

/* The noise that a row is allowed, upwards if `way` is 1 and downwards if it is -1. */
static double allowance(const struct court *court, const struct drift *peers, enum bound bound,
                        double within, double alone, double way)
{
    const bool on_cpu = floors[bound].on_cpu;
    double most = hypot(alone, floors[bound].together);
    most += on_cpu ? fmax(way * court->cpu_shift, 0) : 0;
    if (peers->count < LEAST_PEERS)
        return most;
    if (on_cpu && court->crowded && way > 0)
        most = fmax(most, log(crowded_factor));
    const double apart = hypot(alone, uneven_drift * peers->common);
    return fmin(fmax(apart + way * peers->common, within), most);
}

static void judge(const struct court *court, struct compared_row *row,
                  const struct row_summary *baseline)
{
    const struct track_entry *now = &row->track->entries[row->track->entry_count - 1];
    const struct drift *peers = &court->drifts[now->run][baseline->bound];
    const double raw = log(now->summary.us / baseline->us), threshold = log1p(row->threshold);
    const double shift = court->absolute ? raw : own_shift(baseline, &now->summary);

    const double within = court->deviations * hypot(baseline->error, now->summary.error);
    /* The noise between runs has that within them in it, so the two are not added. */
    const double alone =
        fmax(within, court->deviations * noise_between_runs(court, row->track, baseline));
    const double up = allowance(court, peers, baseline->bound, within, alone, 1);
    const double down = allowance(court, peers, baseline->bound, within, alone, -1);

    row->bound = baseline->bound;
    row->base_us = baseline->us;
    row->ratio = (struct estimate){exp(raw), exp(raw - up), exp(raw + down)};
    row->ceiling_ratio = now->summary.ceiling_us / baseline->ceiling_us;
    if (shift > fmax(threshold, up))
        row->change = CHANGE_SLOWER;
    else if (-shift > fmax(threshold, down))
        row->change = CHANGE_FASTER;
    else if (fabs(shift) <= threshold && within <= fmax(threshold, floors[BOUND_HOST].together))
        row->change = CHANGE_UNCHANGED;

    const bool moved = row->change == CHANGE_SLOWER || row->change == CHANGE_FASTER;
    const bool fell_behind =
        !moved && !court->absolute && fell_behind_ceiling(row, fmax(threshold, alone));
    row->followed_ceiling =
        !moved && !fell_behind && fabs(raw) > threshold && fabs(raw - shift) > fabs(shift);
    if (fell_behind) {
        row->change = CHANGE_UNDECIDED;
        row->note = text_copy("fell behind its ceiling");
    } else if (row->followed_ceiling) {
        row->note = text_copy("followed its ceiling");
    } else if (row->change == CHANGE_UNDECIDED) {
        row->note = text_copy(fabs(shift) > alone ? "moved with its peers" : "within the noise");
    }
}

void judge_rows(struct compared_row *rows, size_t count, size_t run_count, struct host_change host,
                bool absolute)
{
    struct court court = {memory_new(run_count, sizeof *court.drifts), .absolute = absolute};
    if (!absolute) {
        court.cpu_shift = log(host.cpu_ratio);
        court.crowded = host.same_software && host.cpu_ratio > crowded_cpu_ratio;
    }
    struct row_summary *baselines = memory_new(count, sizeof *baselines);
    size_t judged = 0;
    for (size_t i = 0; i < count; i++) {
        if (rows[i].change != CHANGE_UNDECIDED)
            continue;
        baselines[i] = baseline_of(rows[i].track);
        gather_shifts(&court, rows[i].track, &baselines[i]);
        judged++;
    }
    for (size_t run = 0; run < run_count; run++)
        for (size_t bound = 0; bound < BOUND_COUNT; bound++)
            settle(&court.drifts[run][bound]);
    court.deviations = stats_normal_bound(false_alarm_chance / (double)size_max(judged, 1));
    for (size_t i = 0; i < count; i++)
        if (rows[i].change == CHANGE_UNDECIDED)
            judge(&court, &rows[i], &baselines[i]);
    free(baselines);
    free(court.drifts);
}
