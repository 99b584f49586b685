/* A row's bandwidth, for tables and figures. */
#pragma once

#include "result/result.h"

/* NaN where it has no meaning for the case. `row` may be null. */
double rate_gb_s(const struct result_case *c, const struct row *row);

/* Whether that is the rate of the one phase that the case is ranked on. */
bool rate_is_of_phase(const struct result_case *c);
