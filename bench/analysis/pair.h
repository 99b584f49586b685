/* Two builds of one strategy in one case: the rows NAME and NAME@base. They take turns in every
 * round, so noise on the machine affects both equally. */
#pragma once

#include "result/result.h"

#define PAIR_SUFFIX "@base"

/* Whether the row is some strategy's older build. */
bool pair_is_base(const struct row *row);

/* The row's older build, or null. */
const struct row *pair_base(const struct result_case *c, const struct row *row);

/* The row's time over its base's: the centre of the rounds' ratios. Its interval is a 99% one,
 * because a run tests it repeatedly. Stalls have verdict_offset_us added. */
struct estimate pair_ratio(const struct result_case *c, const struct row *row,
                           const struct row *base);

/* Whether the interval lies wholly on one side of a slowdown by `threshold`, a fraction. */
bool pair_is_decided(struct estimate ratio, double threshold);
