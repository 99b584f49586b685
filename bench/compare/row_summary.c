#include "compare/row_summary.h"

#include "analysis/stats.h"
#include "base/memory.h"
#include "base/text.h"

#include <stdlib.h>

const char *const bound_names[BOUND_COUNT] = {"device", "link", "host", "latency", "allocator"};

static const double least_us = 0.001;
static const double clock_error_us = 0.05;
static const double single_round_error = 0.1;

/* From this share of its ceiling on, a row is taken to be held back by what holds the ceiling. */
static const double following_share = 0.5;

/* Shorter work is mostly the launch and the wait for it. */
static const double least_bandwidth_us = 50;

static double median_us(const struct series *series)
{
    return series ? fmax(stats_median(series->rounds, series->round_count), least_us) : NAN;
}

static double log_error(const struct series *series)
{
    const size_t count = series->round_count;
    if (count == 1)
        return single_round_error;
    double *logs = memory_new(count, sizeof *logs);
    for (size_t i = 0; i < count; i++)
        logs[i] = log(fmax(series->rounds[i], least_us));
    const double error = stats_median_error(logs, count);
    free(logs);
    return error;
}

static bool is_device(const struct result_case *c, const char *side)
{
    const struct setting *param = case_param(c, side);
    return param && param->text && text_equal(param->text, "device");
}

static enum bound bound_of(const struct result_case *c, const struct row *row,
                           const struct row_summary *summary)
{
    if (text_equal(c->suite, "alloc"))
        return BOUND_ALLOCATOR;

    /* In the managed suite, only after an explicit copy is a kernel free of page faults. */
    if (text_equal(c->rank_by, "kernel") && (c->ceiling || strstr(row->name, "explicit")))
        return BOUND_DEVICE;

    /* Each small upload waits for a read of host memory, which a busy host answers later. So does
     * each load of a gather kernel, however near it comes to the copy engine's ceiling. On the
     * device, that kernel is fast enough to wait for the host to build its table. */
    const bool uploads = is_device(c, "to") && !is_device(c, "from");
    const bool gathers = text_equal(row->name, "kernel") || text_equal(row->name, "register");
    if (gathers && is_device(c, "to"))
        return uploads ? BOUND_LATENCY : BOUND_HOST;
    if (!(summary->ceiling_us >= following_share * summary->us) || summary->us < least_bandwidth_us)
        return uploads ? BOUND_LATENCY : BOUND_HOST;
    return is_device(c, "from") && is_device(c, "to") ? BOUND_DEVICE : BOUND_LINK;
}

struct row_summary row_summary_of(const struct result_case *c, const struct row *row)
{
    const struct series *series = row_series(row, c->rank_by);
    if (row->status != ROW_OK)
        return (struct row_summary){row->status, text_copy(row->reason), .us = NAN};
    if (!series)
        return (struct row_summary){ROW_SKIPPED, text_format("it has no %s", c->rank_by),
                                    .us = NAN};

    struct row_summary summary = {.us = median_us(series),
                                  .ceiling_us = median_us(row_series(c->ceiling, c->rank_by))};
    summary.error = hypot(log_error(series), fmin(clock_error_us / summary.us, 1));
    summary.bound = bound_of(c, row, &summary);
    return summary;
}

double row_summary_followed(const struct row_summary *before, const struct row_summary *after)
{
    const double ceiling_ratio = after->ceiling_us / before->ceiling_us;
    if (isnan(ceiling_ratio))
        return 0;
    const double weight = fmin(before->ceiling_us / before->us / following_share, 1);
    const double most = log1p(weight * (ceiling_ratio - 1)), change = log(after->us / before->us);
    return change > 0 ? fmin(change, fmax(most, 0)) : fmax(change, fmin(most, 0));
}
