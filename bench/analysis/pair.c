#include "analysis/pair.h"

#include "analysis/stats.h"
#include "analysis/verdict.h"
#include "base/memory.h"
#include "base/text.h"

#include <stdlib.h>

static const double least_us = 0.001;

bool pair_is_base(const struct row *row)
{
    const char *mark = strrchr(row->name, '@');
    return mark && mark > row->name && text_equal(mark, PAIR_SUFFIX);
}

const struct row *pair_base(const struct result_case *c, const struct row *row)
{
    char *name = text_format("%s" PAIR_SUFFIX, row->name);
    const struct row *base = case_row(c, name);
    free(name);
    return base;
}

struct estimate pair_ratio(const struct result_case *c, const struct row *row,
                           const struct row *base)
{
    const struct series *now = row_series(row, c->rank_by), *before = row_series(base, c->rank_by);
    if (!now || !before)
        return ESTIMATE_UNKNOWN;
    const size_t count = size_min(now->round_count, before->round_count);
    const double offset_us = verdict_offset_us(c, c->rank_by);
    double *changes = memory_new(count, sizeof *changes);
    for (size_t i = 0; i < count; i++)
        changes[i] = log(fmax(now->rounds[i] + offset_us, least_us) /
                         fmax(before->rounds[i] + offset_us, least_us));
    const struct estimate change = stats_centre(changes, count);
    free(changes);
    return (struct estimate){exp(change.median), exp(change.low), exp(change.high)};
}

bool pair_is_decided(struct estimate ratio, double threshold)
{
    return ratio.low > 1 + threshold || ratio.high <= 1 + threshold;
}
