#include "report/tables/rate.h"

#include "base/text.h"
#include "report/prose/glossary.h"

static const char *rate_counter(const struct result_case *c)
{
    const struct phase *phase = glossary_phase(c->suite, c->rank_by);
    return phase ? phase->rate : NULL;
}

bool rate_is_of_phase(const struct result_case *c)
{
    return rate_counter(c) != NULL;
}

double rate_gb_s(const struct result_case *c, const struct row *row)
{
    if (rate_counter(c))
        return row_counter(row, rate_counter(c));
    /* Under any other clock the bytes have not all arrived. */
    const bool whole = text_equal(c->rank_by, "time") || text_equal(c->rank_by, "event");
    const struct suite *suite = glossary_suite(c->suite);
    const double us = row_median(row, c->rank_by);
    const double own_bytes = row_counter(row, COUNTER_BYTES);
    const double bytes = isnan(own_bytes) ? c->bytes : own_bytes;
    return whole && !(suite && suite->moves_nothing) && bytes > 0 && us > 0 ? bytes / 1e3 / us
                                                                            : NAN;
}
