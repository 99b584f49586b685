#include "analysis/crossover.h"

#include "base/memory.h"

static const double clear_gain = 1.05;

/* Cases that differ along one axis only. A point is a place in `cases`. */
struct line {
    const struct sweep *sweep;
    size_t axis;
    const struct group *cases;
    struct crossovers *found;
};

static const struct result_case *case_at(const struct line *line, size_t point)
{
    return &line->sweep->cases[line->cases->items[point]];
}

static bool wins(const struct line *line, size_t point, const char *name, const char *other)
{
    if (point >= line->cases->count)
        return false;
    const struct result_case *c = case_at(line, point);
    const struct row *row = case_ranked_row(c, name), *rival = case_ranked_row(c, other);
    return row && rival && row_median(row, c->rank_by) < row_median(rival, c->rank_by) &&
           sweep_winner(line->sweep, c, USE_REPEATED) && verdict_beats(c, row, rival, USE_REPEATED);
}

static bool ahead(const struct line *line, size_t point, const char *name, const char *other)
{
    if (!wins(line, point, name, other))
        return false;
    const struct result_case *c = case_at(line, point);
    /* A row that was stopped early has too few rounds for an interval, but is clearly behind. */
    const double least =
        verdict_speedup(c, case_row(c, name), case_row(c, other), USE_REPEATED).low;
    return !(least < clear_gain) || wins(line, point + 1, name, other) ||
           (point > 0 && wins(line, point - 1, name, other));
}

static void add(const struct line *line, size_t before, size_t after, const char *winner,
                const char *loser, bool takes_lead)
{
    struct crossovers *found = line->found;
    found->items = memory_extend(found->items, found->count, sizeof *found->items);
    found->items[found->count++] = (struct crossover){
        line->axis, line->cases->items[before], line->cases->items[after], winner, loser,
        takes_lead,
    };
}

/* `winner` has just taken the lead at `point`, but may have passed `loser` sooner, or never have
 * been behind. */
static void add_change_of_lead(const struct line *line, size_t point, const char *winner,
                               const char *loser)
{
    for (size_t before = point; before-- > 0;) {
        if (ahead(line, before, winner, loser))
            return;
        if (ahead(line, before, loser, winner)) {
            add(line, before, point, winner, loser, true);
            return;
        }
    }
}

static void follow_lead(const struct line *line)
{
    const char *leader = NULL;
    for (size_t point = 0; point < line->cases->count; point++) {
        const struct result_case *c = case_at(line, point);
        const struct winners winners = sweep_winners(line->sweep, c, USE_REPEATED);
        if (winners.count && !case_ranked_row(c, leader))
            leader = winners.names[0];
        for (size_t i = 0; i < winners.count; i++) {
            if (ahead(line, point, winners.names[i], leader)) {
                add_change_of_lead(line, point, winners.names[i], leader);
                leader = winners.names[i];
                break;
            }
        }
    }
}

static void follow_pair(const struct line *line, const char *name, const char *baseline)
{
    const char *front = NULL;
    size_t last = 0;
    for (size_t point = 0; point < line->cases->count; point++) {
        const char *now = ahead(line, point, name, baseline)   ? name
                          : ahead(line, point, baseline, name) ? baseline
                                                               : NULL;
        if (!now)
            continue;
        if (front && front != now)
            add(line, last, point, now, front, false);
        front = now;
        last = point;
    }
}

static void follow_baseline(const struct line *line)
{
    const char *baseline = NULL;
    for (size_t point = 0; !baseline && point < line->cases->count; point++)
        baseline = case_at(line, point)->verdict.baseline;
    for (size_t i = 0; baseline && i < line->sweep->strategies.count; i++)
        follow_pair(line, line->sweep->strategies.items[i], baseline);
}

static void follow_lines(const struct sweep *sweep, void (*follow)(const struct line *line),
                         struct crossovers *found)
{
    for (size_t axis = 0; axis < sweep->axis_count; axis++) {
        if (!sweep->axes[axis].numeric)
            continue;
        struct group_by slices = sweep_slices(sweep, axis, NO_AXIS);
        for (size_t i = 0; i < slices.count; i++)
            follow(&(struct line){sweep, axis, &slices.groups[i], found});
        group_by_free(&slices);
    }
}

/* A change of the lead to or from the baseline is found twice. */
static void drop_repeats(struct crossovers *found)
{
    struct group_by distinct = {0};
    for (size_t i = 0; i < found->count; i++) {
        const struct crossover *x = &found->items[i];
        group_by_add(&distinct, i, "%zu %zu %s/%s", x->before, x->after, x->winner, x->loser);
    }
    group_by_close(&distinct);
    for (size_t i = 0; i < distinct.count; i++)
        found->items[i] = found->items[distinct.groups[i].items[0]];
    found->count = distinct.count;
    group_by_free(&distinct);
}

struct crossovers crossovers_find(const struct sweep *sweep)
{
    struct crossovers found = {0};
    if (!sweep->cases->by_memory) /* or the lead is not a matter of time */
        follow_lines(sweep, follow_lead, &found);
    follow_lines(sweep, follow_baseline, &found);
    if (found.count)
        drop_repeats(&found);
    return found;
}
