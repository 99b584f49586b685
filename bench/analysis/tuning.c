#include "analysis/tuning.h"

#include "base/memory.h"
#include "base/text.h"

static size_t size_of(const struct result_case *c)
{
    FOR_EACH (param, c->params, c->param_count)
        if (text_equal(param->name, "size"))
            return (size_t)param->number;
    return 0;
}

static bool is_slower(const struct result_case *cases, size_t count, const char *name, size_t size)
{
    double ratio = 1;
    FOR_EACH (c, cases, count)
        if (size_of(c) == size) {
            const size_t own = text_equal(c->rows[1].name, name);
            ratio *= row_median(&c->rows[own], "time") / row_median(&c->rows[1 - own], "time");
        }
    return ratio > 1;
}

size_t tuning_least_size(const struct result_case *cases, size_t count, const char *name)
{
    size_t lost = 0;
    FOR_EACH (c, cases, count)
        if (is_slower(cases, count, name, size_of(c)))
            lost = size_max(lost, size_of(c));

    size_t least = SIZE_MAX;
    FOR_EACH (c, cases, count)
        if (size_of(c) > lost)
            least = size_min(least, size_of(c));
    return least == SIZE_MAX ? 4 * lost : least;
}

bool tuning_is_gentle(const struct result_case *c)
{
    return row_median(c->rows, "stall") <= row_median(c->ceiling, "time") / 10;
}

bool tuning_fills_link(const struct result_case *c)
{
    return 0.9 * row_median(c->rows, "time") <= row_median(c->ceiling, "time");
}
