#include "report/figures/figures.h"

#include "analysis/memory.h"
#include "analysis/ranking.h"
#include "base/memory.h"
#include "base/text.h"
#include "compare/overlay.h"
#include "report/tables/rate.h"

#include <stdlib.h>

enum { LEAST_LEVELS_OF_A_LINE = 3, MOST_PANELS = 18, MOST_PANELS_OF_RUNS = 60, SAMPLE_CASES = 4 };

/* Under this width panels stack, and more than these would not fit on a page. */
enum { NARROW = 680, MOST_STACKED = 4 };

typedef bool case_test(const struct sweep *sweep, const struct result_case *c);

struct kind {
    const char *name;
    void (*draw)(const struct subject *subject, struct panels panels);
    case_test *shows;
    size_t most_panels;
};

static bool has_time(const struct sweep *sweep, const struct result_case *c)
{
    for (size_t i = 0; i < sweep->strategies.count; i++)
        if (case_ranked_row(c, sweep->strategies.items[i]))
            return true;
    return false;
}

static bool has_rate(const struct sweep *sweep, const struct result_case *c)
{
    for (size_t i = 0; sweep->judged && i < c->row_count; i++)
        if (rate_gb_s(c, &c->rows[i]) > 0)
            return true;
    return false;
}

static bool has_ratio(const struct sweep *sweep, const struct result_case *c)
{
    (void)sweep;
    FOR_EACH (row, c->rows, c->row_count)
        if (overlay_has_ratio(row))
            return true;
    return false;
}

static bool has_overhead(const struct sweep *sweep, const struct result_case *c)
{
    for (size_t i = 0; sweep->judged && i < c->row_count; i++)
        if (ranking_overhead(&c->rows[i]) > 1.02)
            return true;
    return false;
}

static bool has_winner(const struct sweep *sweep, const struct result_case *c)
{
    return sweep_winner(sweep, c, USE_REPEATED) != NULL;
}

static bool has_phases(const struct sweep *sweep, const struct result_case *c)
{
    const struct names phases = ranking_phases(c);
    free(phases.items);
    return sweep->judged && phases.count > 1;
}

static bool has_stall(const struct sweep *sweep, const struct result_case *c)
{
    (void)sweep;
    FOR_EACH (row, c->rows, c->row_count)
        if (row_series(row, "stall"))
            return true;
    return false;
}

static bool has_tradeoff(const struct sweep *sweep, const struct result_case *c)
{
    return sweep->judged && memory_winner(c);
}

/* Whether the parameter only rises along the axis, or only falls. */
static bool is_steady(const struct sweep *sweep, const struct axis *axis, const char *param)
{
    bool rises = false, falls = false;
    double before = NAN;
    FOR_EACH (level, axis->levels.groups, axis->levels.count) {
        const struct setting *setting = case_param(&sweep->cases[level->items[0]], param);
        const double value = setting ? setting->number : NAN;
        rises |= value > before;
        falls |= value < before;
        before = value;
    }
    return !(rises && falls);
}

/* A line through an assortment of zipped values would suggest a trend that is not there. */
static bool suits_lines(const struct sweep *sweep, const struct axis *axis)
{
    bool suits = axis->numeric;
    for (size_t i = 1; suits && i < axis->params.count; i++)
        suits = is_steady(sweep, axis, axis->params.items[i]);
    return suits;
}

/* The axis with the most levels, or NO_AXIS. */
static size_t longest_axis(const struct sweep *sweep, bool for_lines, size_t but)
{
    size_t longest = NO_AXIS, most = for_lines ? LEAST_LEVELS_OF_A_LINE - 1 : 1;
    for (size_t i = 0; i < sweep->axis_count; i++) {
        const struct axis *axis = &sweep->axes[i];
        if (i != but && (!for_lines || suits_lines(sweep, axis)) && axis->levels.count > most) {
            longest = i;
            most = axis->levels.count;
        }
    }
    return longest;
}

/* By its kind, its benchmark, the two together, or its file's name. Every name is tried, so that
 * each pattern that fits counts as used. */
static bool is_wanted(const struct subject *subject, const char *kind, const char *file)
{
    const char *benchmark = subject->sweep->cases->benchmark;
    char *both = text_format("%s-%s", benchmark, kind);
    const char *const names[] = {kind, benchmark, both, file};
    bool wanted = false;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        wanted |= selection_takes(&subject->gallery->wanted, names[i]);
    free(both);
    return wanted;
}

/* Shares the panels out evenly among as few figures as will hold them. */
static void draw_parts(const struct subject *subject, const struct kind *kind, struct panels all)
{
    const struct style style = subject->gallery->style;
    const size_t parts =
        size_divide_up(all.count, style_width(style) < NARROW ? MOST_STACKED : FRAME_MOST_PANELS);
    for (size_t part = 0; part < parts; part++) {
        char *name = text_format("%s-%s", subject->stem, kind->name);
        if (part)
            text_append(&name, "-%zu", part + 1);
        struct panels panels = all;
        panels.name = name;
        panels.groups += size_divide_up(all.count * part, parts);
        panels.count =
            size_divide_up(all.count * (part + 1), parts) - (size_t)(panels.groups - all.groups);
        if (is_wanted(subject, kind->name, name)) {
            kind->draw(subject, panels);
            panels.for_phone = true;
            if (style_is_wide(style))
                kind->draw(subject, panels);
        }
        free(name);
    }
}

/* A panel for each slice along the axes, or for each case, that has something to show. Where there
 * are too many, they are taken at even steps from the first to the last. */
static void draw(const struct subject *subject, struct kind kind, size_t along, size_t across)
{
    const struct sweep *sweep = subject->sweep;
    struct group_by slices =
        along == NO_AXIS ? (struct group_by){0} : sweep_slices(sweep, along, across);
    for (size_t i = 0; along == NO_AXIS && i < sweep->count; i++)
        group_by_add(&slices, i, "%zu", i);

    struct group *groups = memory_new(slices.count, sizeof *groups);
    size_t total = 0;
    FOR_EACH (slice, slices.groups, slices.count) {
        bool shown = false;
        for (size_t i = 0; !shown && i < slice->count; i++)
            shown = kind.shows(sweep, &sweep->cases[slice->items[i]]);
        if (shown)
            groups[total++] = *slice;
    }
    const size_t count = size_min(total, kind.most_panels);
    for (size_t i = 1; i < count; i++)
        groups[i] = groups[i * (total - 1) / (count - 1)];
    draw_parts(subject, &kind, (struct panels){NULL, groups, count, along, across, total});
    free(groups);
    group_by_free(&slices);
}

static void draw_times(const struct subject *subject)
{
    const size_t line = longest_axis(subject->sweep, true, NO_AXIS);
    const struct kind time = {"time", line == NO_AXIS ? figure_time_bars : figure_time_lines,
                              has_time, MOST_PANELS};
    draw(subject, time, line, NO_AXIS);
}

/* The strategy is a parameter here: lines have a panel for each, and bars are grouped by it. */
void figures_of_runs(const struct subject *subject)
{
    const struct sweep *sweep = subject->sweep;
    const size_t line = longest_axis(sweep, true, NO_AXIS);
    const bool bars = line == NO_AXIS;
    const size_t along = bars && sweep->axis_count && !**sweep->axes->params.items ? 0 : line;
    const struct kind kinds[] = {
        {"ratio", bars ? figure_ratio_bars : figure_ratio_lines, has_ratio, MOST_PANELS_OF_RUNS},
        {"time", bars ? figure_run_bars : figure_time_lines, has_time, MOST_PANELS_OF_RUNS},
        {"bandwidth", figure_rate_lines, has_rate, bars ? 0 : MOST_PANELS_OF_RUNS}};
    FOR_EACH (kind, kinds, COUNT_OF(kinds))
        draw(subject, *kind, along, NO_AXIS);
}

void figures_all(const struct subject *subject)
{
    const struct sweep *sweep = subject->sweep;
    const size_t line = longest_axis(sweep, true, NO_AXIS);
    const size_t along = line == NO_AXIS ? longest_axis(sweep, false, NO_AXIS) : line;
    const size_t across = longest_axis(sweep, false, along);
    const struct kind winners = {"winners", figure_map, has_winner, MOST_PANELS};
    const struct kind bandwidth = {"bandwidth", figure_rate_lines, has_rate, MOST_PANELS};
    const struct kind phases = {"phases", figure_phase_bars, has_phases, SAMPLE_CASES};
    const struct kind memory = {"memory",
                                line == NO_AXIS ? figure_memory_bars : figure_memory_lines,
                                has_overhead, FRAME_MOST_PANELS};
    const struct kind tradeoff = {"tradeoff", figure_tradeoff, has_tradeoff, SAMPLE_CASES};
    if (sweep->cases->by_memory)
        draw(subject, tradeoff, NO_AXIS, NO_AXIS);
    draw(subject, (struct kind){"stall", figure_stalls, has_stall, MOST_PANELS}, NO_AXIS, NO_AXIS);
    draw_times(subject);
    if (along != NO_AXIS && across != NO_AXIS)
        draw(subject, winners, along, across);
    if (line != NO_AXIS)
        draw(subject, bandwidth, line, NO_AXIS);
    draw(subject, phases, NO_AXIS, NO_AXIS);
    draw(subject, memory, line, NO_AXIS);
    if (!sweep->cases->by_memory)
        draw(subject, tradeoff, NO_AXIS, NO_AXIS);
}
