#include "report/figures/figures.h"

#include "analysis/ranking.h"
#include "base/memory.h"
#include "report/tables/rate.h"

#include <stdlib.h>

enum { LEAST_LEVELS_OF_A_LINE = 3, MOST_FIGURES_OF_A_KIND = 3, SAMPLE_CASES = 4 };

typedef bool case_test(const struct sweep *sweep, const struct result_case *c);
typedef void figure_kind(const struct subject *subject, struct panels panels);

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

/* A panel for each slice along the axes, or for each case, that has something to show. Where there
 * are more than `most`, they are taken at even steps from the first to the last. */
static void draw(const struct subject *subject, figure_kind *kind, case_test *shows, size_t along,
                 size_t across, size_t most)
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
            shown = shows(sweep, &sweep->cases[slice->items[i]]);
        if (shown)
            groups[total++] = *slice;
    }
    const size_t count = size_min(total, most);
    for (size_t i = 1; i < count; i++)
        groups[i] = groups[i * (total - 1) / (count - 1)];
    for (size_t first = 0; first < count; first += FRAME_MOST_PANELS)
        kind(subject, (struct panels){&groups[first], size_min(count - first, FRAME_MOST_PANELS),
                                      along, across, first / FRAME_MOST_PANELS + 1, total});
    free(groups);
    group_by_free(&slices);
}

static const size_t most_panels = (size_t)MOST_FIGURES_OF_A_KIND * FRAME_MOST_PANELS;

void figures_times(const struct subject *subject)
{
    const size_t line = longest_axis(subject->sweep, true, NO_AXIS);
    draw(subject, line == NO_AXIS ? figure_time_bars : figure_time_lines, has_time, line, NO_AXIS,
         most_panels);
}

void figures_all(const struct subject *subject)
{
    const struct sweep *sweep = subject->sweep;
    const size_t line = longest_axis(sweep, true, NO_AXIS);
    const size_t along = line == NO_AXIS ? longest_axis(sweep, false, NO_AXIS) : line;
    if (sweep->axis_count > 1)
        draw(subject, figure_map, has_winner, along, longest_axis(sweep, false, along),
             most_panels);
    figures_times(subject);
    if (line != NO_AXIS)
        draw(subject, figure_rate_lines, has_rate, line, NO_AXIS, most_panels);
    draw(subject, figure_phase_bars, has_phases, NO_AXIS, NO_AXIS, SAMPLE_CASES);
    draw(subject, line == NO_AXIS ? figure_memory_bars : figure_memory_lines, has_overhead, line,
         NO_AXIS, FRAME_MOST_PANELS);
}
