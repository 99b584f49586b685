#include "report/figures/scale.h"

#include "base/memory.h"
#include "base/text.h"
#include "report/prose/phrase.h"

#include <stdlib.h>

enum { MOST_TICKS = 32, MOST_LINEAR_TICKS = 8, MOST_LEVEL_LABELS = 16 };

/* Nothing that a GPU does lies outside these, and gnuplot cannot draw all that a file may hold. */
static const double smallest = 1e-9, largest = 1e18;

void span_add(struct span *span, double value)
{
    if (!(value > 0))
        return;
    value = fmin(fmax(value, smallest), largest);
    span->least = span->least > 0 ? fmin(span->least, value) : value;
    span->most = fmax(span->most, value);
}

static char *tick_label(enum quantity quantity, double value)
{
    static const char *const time_units[] = {"ns", "us", "ms", "s"};
    if (value == 0 || quantity == QUANTITY_NUMBER)
        return value >= 1e3 ? text_copy(units_count(value).text) : text_format("%g", value);
    if (quantity == QUANTITY_BYTES)
        return text_copy(units_bytes(value).text);
    if (quantity != QUANTITY_US)
        return quantity == QUANTITY_SHARE ? text_format("%g%%", 100 * value)
               : value < 1e3              ? text_format("%gx", value)
                                          : text_format("%sx", units_count(value).text);
    size_t unit = 0;
    for (value *= 1e3; value > 999.9 && unit + 1 < COUNT_OF(time_units); unit++)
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

static size_t linear_ticks(double *ticks, enum quantity quantity, double low, double high,
                           size_t most)
{
    const double step = round_number(
        quantity, place_from(quantity, (high - low) / (double)size_min(most, MOST_LINEAR_TICKS)));
    const double first = ceil(low / step);
    size_t count = 0;
    for (; (first + (double)count) * step <= high && count < MOST_TICKS; count++)
        ticks[count] = (first + (double)count) * step;
    return count;
}

static size_t log_ticks(double *ticks, enum quantity quantity, double low, double high, size_t most)
{
    const int first = place_from(quantity, low), end = place_from(quantity, high);
    int stride = 1;
    while (end - first > stride * (int)most)
        stride = stride == 1 ? 3 : stride + 3;
    size_t count = 0;
    for (int place = first; place < end && count < MOST_TICKS; place++)
        if (place % stride == 0)
            ticks[count++] = round_number(quantity, place);
    return count;
}

bool scale_values(struct frame *frame, struct span span, enum quantity quantity,
                  double widest_linear, size_t most_ticks)
{
    if (!(span.most > 0))
        span = (struct span){1, 1};
    const bool logarithmic = span.most > widest_linear * span.least;
    const double room = logarithmic ? pow(span.most / span.least, 0.04) : 1.04;
    /* A factor is read against 1, and anything else against 0. */
    const double origin = quantity == QUANTITY_FACTOR ? 0.9 * fmin(span.least, 1) : 0;
    const double low = logarithmic ? span.least / room / 1.3 : origin, high = span.most * room;
    double ticks[MOST_TICKS];
    const size_t count = logarithmic ? log_ticks(ticks, quantity, low, high, most_ticks)
                                     : linear_ticks(ticks, quantity, low, high, most_ticks);

    struct plot *plot = &frame->plot;
    plot_number(plot, "value_low", low);
    plot_number(plot, "value_high", high);
    plot_number(plot, "value_log", logarithmic);
    plot_number(plot, "value_count", (double)count);
    plot_array(plot, "value_at", count);
    plot_array(plot, "value_label", count);
    for (size_t i = 0; i < count; i++) {
        char *label = tick_label(quantity, ticks[i]);
        plot_number_at(plot, "value_at", i, ticks[i]);
        plot_text_at(plot, "value_label", i, label);
        free(label);
    }
    return logarithmic;
}

static const struct result_case *example(const struct sweep *sweep, size_t axis, size_t level)
{
    return &sweep->cases[sweep->axes[axis].levels.groups[level].items[0]];
}

static double log_at(const struct sweep *sweep, size_t axis, size_t level)
{
    return log(case_param(example(sweep, axis, level), sweep->axes[axis].params.items[0])->number);
}

struct places scale_places(const struct sweep *sweep, size_t axis, size_t most, bool logarithmic)
{
    const size_t count = sweep->axes[axis].levels.count, step = size_divide_up(count, most);
    const size_t shown = size_divide_up(count, step), last = (shown - 1) * step;
    const double start = logarithmic ? log_at(sweep, axis, 0) : 0;
    const double length = logarithmic ? log_at(sweep, axis, last) - start : 1;
    for (size_t i = step; logarithmic && i < count; i += step)
        logarithmic = (log_at(sweep, axis, i) - log_at(sweep, axis, i - step)) / length >
                      0.25 / (double)shown;

    struct places places = {memory_new(count, sizeof(double)), shown, logarithmic};
    for (size_t i = 0; i < count; i++)
        places.of_level[i] = i % step      ? NAN
                             : logarithmic ? (log_at(sweep, axis, i) - start) / length
                                           : (double)i / (double)last;
    return places;
}

/* Of the levels that are shown, every so many is labelled. */
static size_t label_step(const struct axis *axis, struct places places)
{
    return size_divide_up(axis->levels.count, places.shown) *
           size_divide_up(places.shown, MOST_LEVEL_LABELS);
}

double scale_levels(struct frame *frame, const char *prefix, size_t axis, struct places places)
{
    const struct sweep *sweep = frame->subject->sweep;
    const size_t step = label_step(&sweep->axes[axis], places);
    const size_t count = size_divide_up(sweep->axes[axis].levels.count, step);
    char *at = text_format("%s_at", prefix), *labels = text_format("%s_label", prefix);
    char *counter = text_format("%s_count", prefix), *title = text_format("%s_title", prefix);
    char *name = phrase_axis_title(sweep, axis);
    plot_text(&frame->plot, title, name);
    plot_number(&frame->plot, counter, (double)count);
    plot_array(&frame->plot, at, count);
    plot_array(&frame->plot, labels, count);

    double widest = 0;
    for (size_t i = 0; i < count; i++) {
        char *label = phrase_level(&sweep->axes[axis], example(sweep, axis, i * step));
        plot_number_at(&frame->plot, at, i, places.of_level[i * step]);
        widest = fmax(widest, frame_label_at(frame, labels, i, label));
        free(label);
    }
    free(name);
    free(title);
    free(counter);
    free(labels);
    free(at);
    return widest;
}

static double label_width(const struct sweep *sweep, size_t axis, size_t level)
{
    char *label = phrase_level(&sweep->axes[axis], example(sweep, axis, level));
    const double width = frame_text_width(label);
    free(label);
    return width;
}

void scale_bottom(struct frame *frame, size_t axis, struct places places)
{
    const struct sweep *sweep = frame->subject->sweep;
    const size_t step = label_step(&sweep->axes[axis], places);
    /* Half a step stays free at either end. */
    const double length = frame_plot_width(frame) / (1 + 1 / (double)places.shown);
    bool slanted = false;
    for (size_t i = step; i < sweep->axes[axis].levels.count; i += step)
        slanted |= (label_width(sweep, axis, i - step) + label_width(sweep, axis, i)) / 2 + 5 >
                   length * (places.of_level[i] - places.of_level[i - step]);

    const double widest = scale_levels(frame, "x", axis, places);
    plot_number(&frame->plot, "x_slanted", slanted);
    frame->margins.bottom = slanted ? 46 + 0.55 * widest : 52;
}
