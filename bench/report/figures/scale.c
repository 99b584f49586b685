#include "report/figures/scale.h"

#include "base/memory.h"
#include "base/text.h"
#include "report/prose/phrase.h"

#include <stdlib.h>

enum { LEAST_TICKS = 5, MOST_LINEAR_TICKS = 8, WIDEST_CLOSE = 8 };

/* Nothing that a GPU does lies outside these, and gnuplot cannot draw all that a file may hold. */
static const double smallest = 1e-9, largest = 1e18;

void span_add(struct span *span, double value)
{
    span->below_zero = fmax(fmin(span->below_zero, value), -largest);
    if (!(value > 0))
        return;
    value = fmin(fmax(value, smallest), largest);
    span->least = span->least > 0 ? fmin(span->least, value) : value;
    span->most = fmax(span->most, value);
}

void span_add_estimate(struct span *span, struct estimate estimate)
{
    span_add(span, estimate.median);
    if (estimate.high > 0)
        span_add(span, fmin(estimate.high, 1.25 * estimate.median));
    if (!isnan(estimate.low))
        span_add(span, estimate.low < 0 ? estimate.low : fmax(estimate.low, 0.8 * estimate.median));
}

/* Takes over a text, and gives the times in it their proper unit. */
static char *with_micro(char *text)
{
    char *proper = text_copy("");
    const char *rest = text;
    for (const char *unit; (unit = strstr(rest, " us")); rest = unit + strlen(" us"))
        text_append(&proper, "%.*s µs", (int)(unit - rest), rest);
    text_append(&proper, "%s", rest);
    free(text);
    return proper;
}

char *scale_time(double us)
{
    return with_micro(text_copy(units_time(us).text));
}

static char *tick_label(enum quantity quantity, double value)
{
    static const char *const time_units[] = {"ns", "µs", "ms", "s"};
    if (value == 0)
        return text_copy("0");
    if (quantity == QUANTITY_BYTES)
        return text_copy(units_bytes(value).text);
    if (quantity != QUANTITY_US) {
        const char *times = quantity == QUANTITY_FACTOR ? "x" : "";
        return value < 1e3 ? text_format("%g%s", value, times)
                           : text_format("%s%s", units_count(value).text, times);
    }
    size_t unit = 0;
    for (value *= 1e3; fabs(value) > 999.9 && unit + 1 < COUNT_OF(time_units); unit++)
        value /= 1e3;
    return text_format("%g %s", value, time_units[unit]);
}

/* The round numbers, 1, 2, 5, 10, 20 and so on, or the powers of two, by their place from 1. */
static double round_number(enum quantity quantity, int place)
{
    static const double leads[] = {1, 2, 5};
    if (quantity == QUANTITY_BYTES)
        return ldexp(1, place);
    const double decade = floor(place / 3.0);
    return leads[place - 3 * (int)decade] * pow(10, decade);
}

static int place_from(enum quantity quantity, double value)
{
    int place = -60;
    while (round_number(quantity, place) < value)
        place++;
    return place;
}

static void add_linear_ticks(struct ruler *ruler, enum quantity quantity, size_t most)
{
    const double least_step =
        (ruler->high - ruler->low) / (double)size_min(most, MOST_LINEAR_TICKS);
    const double step = round_number(quantity, place_from(quantity, least_step));
    const double first = ceil(ruler->low / step);
    for (double at; (at = (first + (double)ruler->count) * step) <= ruler->high;)
        ruler_add(ruler, at, tick_label(quantity, at));
}

static void add_log_ticks(struct ruler *ruler, enum quantity quantity, size_t most)
{
    const int first = place_from(quantity, ruler->low), end = place_from(quantity, ruler->high);
    int stride = 1;
    while (end - first > stride * (int)most)
        stride = stride == 1 ? 3 : stride + 3;
    for (int place = first; place < end; place++)
        if (place % stride == 0)
            ruler_add(ruler, round_number(quantity, place),
                      tick_label(quantity, round_number(quantity, place)));
}

struct ruler scale_values(struct span span, enum quantity quantity, double widest_linear,
                          size_t most_ticks, const char *title)
{
    if (!(span.most > 0))
        span.least = span.most = span.below_zero < 0 ? fmax(-span.below_zero, smallest) / 10 : 1;
    struct ruler ruler = {.title = text_copy(title),
                          .logarithmic =
                              span.below_zero == 0 && span.most > widest_linear * span.least};
    most_ticks = size_max(most_ticks, LEAST_TICKS);
    if (ruler.logarithmic) {
        const double room = pow(span.most / span.least, 0.04);
        ruler.low = span.least / room / 1.3;
        ruler.high = span.most * room;
        add_log_ticks(&ruler, quantity, most_ticks);
        return ruler;
    }
    /* A factor is read against 1, and anything else against 0. */
    const double room = 0.04 * (span.most - span.below_zero);
    ruler.low = quantity == QUANTITY_FACTOR ? 0.9 * fmin(span.least, 1)
                : span.below_zero < 0       ? span.below_zero - room
                                            : 0;
    ruler.high = span.most + room;
    add_linear_ticks(&ruler, quantity, most_ticks);
    return ruler;
}

struct ruler scale_closely(struct span span, enum quantity quantity, size_t most_ticks,
                           const char *title)
{
    if (span.below_zero < 0 || !(span.most > 0) || span.most > WIDEST_CLOSE * span.least)
        return scale_values(span, quantity, WIDEST_CLOSE, most_ticks, title);
    const double middle = (span.least + span.most) / 2;
    const double reach = fmax(0.55 * (span.most - span.least), 0.06 * middle);
    struct ruler ruler = {middle - reach, middle + reach, .title = text_copy(title)};
    add_linear_ticks(&ruler, quantity, size_max(most_ticks, LEAST_TICKS));
    return ruler;
}

static const struct result_case *example(const struct sweep *sweep, size_t axis, size_t level)
{
    return &sweep->cases[sweep->axes[axis].levels.groups[level].items[0]];
}

static const struct setting *setting_at(const struct sweep *sweep, size_t axis, size_t level)
{
    return case_param(example(sweep, axis, level), sweep->axes[axis].params.items[0]);
}

/* Fills in the places by logarithm. False if that would crowd any two. */
static bool space_by_logarithm(double *at, const struct sweep *sweep, size_t axis,
                               const size_t *levels, size_t count)
{
    for (size_t i = 0; i < count; i++)
        at[i] = log(setting_at(sweep, axis, levels[i])->number);
    const double start = at[0], length = at[count - 1] - start;
    bool apart = count > 1;
    for (size_t i = 0; i < count; i++) {
        at[i] = (at[i] - start) / length;
        apart &= !i || at[i] - at[i - 1] > 0.25 / (double)count;
    }
    return apart;
}

static char *level_label(const struct sweep *sweep, size_t axis, size_t level)
{
    char *label = phrase_level(&sweep->axes[axis], example(sweep, axis, level));
    return sweep->axes[axis].numeric ? with_micro(label) : label;
}

struct places scale_places(const struct sweep *sweep, size_t axis, const struct group *cases,
                           size_t most, bool logarithmic)
{
    const struct axis *along = &sweep->axes[axis];
    struct places places = {memory_new(along->levels.count, sizeof(double))};
    size_t *levels = memory_new(along->levels.count, sizeof *levels);
    for (size_t i = 0; i < along->levels.count; i++)
        places.of_level[i] = NAN;
    for (size_t i = 0; i < (cases ? cases->count : along->levels.count); i++) {
        const size_t level = cases ? along->level_of[cases->items[i]] : i;
        if (!places.swept || levels[places.swept - 1] != level)
            levels[places.swept++] = level;
    }
    const size_t step = size_divide_up(places.swept, most);
    for (size_t i = 0; i < places.swept; i += step)
        levels[places.shown++] = levels[i];

    double *at = memory_new(places.shown, sizeof *at);
    places.even = !logarithmic || !space_by_logarithm(at, sweep, axis, levels, places.shown);
    /* Half a step stays free at either end. */
    const double last = (double)places.shown - 1, slack = last > 0 ? 0.5 / last : 0;
    places.ruler =
        (struct ruler){-slack, 1 + slack, .irregular = places.even || along->params.count > 1,
                       .title = phrase_axis_title(sweep, axis)};
    for (size_t i = 0; i < places.shown; i++) {
        const double place = !places.even ? at[i] : last > 0 ? (double)i / last : 0.5;
        places.of_level[levels[i]] = place;
        ruler_add(&places.ruler, place, level_label(sweep, axis, levels[i]));
    }
    free(at);
    free(levels);
    return places;
}

void places_free(struct places *places)
{
    free(places->of_level);
    ruler_free(&places->ruler);
}
