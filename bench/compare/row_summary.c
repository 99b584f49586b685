#include "compare/row_summary.h"

#include "analysis/pair.h"
#include "analysis/stats.h"
#include "analysis/verdict.h"
#include "base/memory.h"
#include "base/text.h"
#include "compare/constants.h"

#include <stdlib.h>

const char *const bound_names[BOUND_COUNT] = {"device", "link", "host"};

static const double least_us = 0.001;

static double median_us(const struct series *series, double offset_us)
{
    return series ? fmax(stats_median(series->rounds, series->round_count) + offset_us, least_us)
                  : NAN;
}

/* A shared host can hold up any one round for long, so the slowest is left out where there are
 * enough to spare it. */
static double mean_us(const struct series *series, double offset_us)
{
    double sum = 0, slowest = -INFINITY;
    FOR_EACH (us, series->rounds, series->round_count) {
        sum += *us;
        slowest = fmax(slowest, *us);
    }
    const double count = (double)series->round_count;
    const double mean = count < STATS_LEAST_ROUNDS ? sum / count : (sum - slowest) / (count - 1);
    return fmax(mean + offset_us, least_us);
}

static double scatter_of(const struct series *series, double offset_us)
{
    const size_t count = series->round_count;
    if (count < STORED_LEAST_ROUNDS)
        return INFINITY;
    double *logs = memory_new(count, sizeof *logs);
    for (size_t i = 0; i < count; i++)
        logs[i] = log(fmax(series->rounds[i] + offset_us, least_us));
    const double range = stats_quartile_range(logs, count);
    free(logs);
    return range;
}

static bool is_device(const struct result_case *c, const char *side)
{
    const struct setting *param = case_param(c, side);
    return param && param->text && text_equal(param->text, "device");
}

/* From what the run recorded, so that it holds for a plug-in's row and for a file of any age. */
static enum bound bound_of(const struct result_case *c, const struct row *row,
                           const struct row_summary *summary)
{
    if (c->input_phase)
        return row_series(row, c->input_phase) ? BOUND_DEVICE : BOUND_LINK;
    if (!(summary->ceiling_us >= STORED_CEILING_FRACTION * summary->us) ||
        summary->us < STORED_LEAST_BANDWIDTH_US)
        return BOUND_HOST;
    return is_device(c, "from") && is_device(c, "to") ? BOUND_DEVICE : BOUND_LINK;
}

struct row_summary row_summary_of(const struct result_case *c, const struct row *row)
{
    const struct series *series = row_series(row, c->rank_by);
    const double offset_us = verdict_offset_us(c, c->rank_by);
    struct row_summary summary = {.status = row->status,
                                  .us = median_us(series, offset_us),
                                  .offset_us = offset_us,
                                  .reserved_bytes = row_counter(row, COUNTER_RESERVED),
                                  .is_plugged = row->summary != NULL,
                                  .by_memory = c->by_memory,
                                  .is_base = pair_is_base(row),
                                  .over_base = pair_ratio(c, row, pair_base(c, row))};
    if (row->status != ROW_OK) {
        summary.reason = text_copy(row->reason);
    } else if (!series) {
        summary.status = ROW_SKIPPED;
        summary.reason = text_format("it has no %s", c->rank_by);
    } else {
        summary.ceiling_us =
            series_is_signed(c->rank_by) ? NAN : median_us(row_series(c->ceiling, c->rank_by), 0);
        summary.measured_us = series->us;
        summary.mean_us = mean_us(series, offset_us);
        summary.scatter = scatter_of(series, offset_us);
        summary.bound = bound_of(c, row, &summary);
    }
    return summary;
}

double row_summary_us(const struct row_summary *summary, double offset_us)
{
    return fmax(summary->us - summary->offset_us + offset_us, least_us);
}

double row_summary_mean_us(const struct row_summary *summary, double offset_us)
{
    return fmax(summary->mean_us - summary->offset_us + offset_us, least_us);
}

double row_summary_followed(const struct row_summary *before, const struct row_summary *after)
{
    const double ceiling_ratio = after->ceiling_us / before->ceiling_us;
    if (isnan(ceiling_ratio))
        return 0;
    const double weight = fmin(before->ceiling_us / before->us / STORED_CEILING_FRACTION, 1);
    const double most = log1p(weight * (ceiling_ratio - 1)), change = log(after->us / before->us);
    return change > 0 ? fmin(change, fmax(most, 0)) : fmax(change, fmin(most, 0));
}
