#include "analysis/sweep.h"

#include "base/memory.h"
#include "base/text.h"

#include <math.h>
#include <stdlib.h>

size_t names_find(struct names names, const char *name)
{
    size_t place = 0;
    while (place < names.count && !text_equal(names.items[place], name))
        place++;
    return place;
}

size_t names_add(struct names *names, const char *name)
{
    const size_t place = names_find(*names, name);
    if (place < names->count)
        return place;
    names->items = memory_extend(names->items, names->count, sizeof *names->items);
    names->items[names->count] = name;
    return names->count++;
}

bool result_is_judged(const struct result *result)
{
    return !result_unreal_kind(result);
}

size_t sweep_length(const struct result *result, size_t first)
{
    const struct result_case *start = &result->cases[first], *end = start;
    while (end < result->cases + result->case_count &&
           text_equal(end->benchmark, start->benchmark) && text_equal(end->suite, start->suite) &&
           text_equal(end->rank_by, start->rank_by))
        end++;
    return (size_t)(end - start);
}

bool setting_equal(const struct setting *a, const struct setting *b)
{
    if (!a || !b || a->unit != b->unit)
        return a == b;
    return a->unit == UNIT_TEXT ? text_equal(a->text, b->text) : a->number == b->number;
}

static bool varies(const struct sweep *sweep, const char *param)
{
    const struct setting *first = case_param(sweep->cases, param);
    for (size_t i = 1; i < sweep->count; i++)
        if (!setting_equal(first, case_param(&sweep->cases[i], param)))
            return true;
    return false;
}

static void index_levels(struct axis *axis)
{
    for (size_t level = 0; level < axis->levels.count; level++)
        for (size_t i = 0; i < axis->levels.groups[level].count; i++)
            axis->level_of[axis->levels.groups[level].items[i]] = level;
}

static struct axis axis_of(const struct sweep *sweep, const char *param)
{
    struct axis axis = {.level_of = memory_new(sweep->count, sizeof(size_t)), .numeric = true};
    names_add(&axis.params, param);
    for (size_t i = 0; i < sweep->count; i++) {
        const struct setting *setting = case_param(&sweep->cases[i], param);
        const bool numeric = setting && setting->unit != UNIT_TEXT;
        if (numeric)
            group_by_add(&axis.levels, i, "%a", setting->number);
        else
            group_by_add(&axis.levels, i, "%s", setting ? setting->text : "");
        axis.numeric &= numeric;
    }
    group_by_close(&axis.levels);
    index_levels(&axis);
    return axis;
}

static void axis_free(struct axis *axis)
{
    free(axis->params.items);
    group_by_free(&axis->levels);
    free(axis->level_of);
}

/* Makes `b` part of `a` if the two vary together. Numbers do if too few of their pairs occur for
 * either to have been varied by itself throughout; words, if any pair is missing. */
static bool zip(const struct sweep *sweep, struct axis *a, const struct axis *b)
{
    struct group_by pairs = {0};
    for (size_t i = 0; i < sweep->count; i++)
        group_by_add(&pairs, i, "%zu %zu", a->level_of[i], b->level_of[i]);
    group_by_close(&pairs);

    const size_t m = a->levels.count, n = b->levels.count;
    if (pairs.count >= (a->numeric || b->numeric ? m + n - 1 : m * n)) {
        group_by_free(&pairs);
        return false;
    }
    const bool b_leads = a->numeric && b->numeric && n > m;
    const struct names parts[] = {b_leads ? b->params : a->params, b_leads ? a->params : b->params};
    struct names params = {0};
    for (size_t part = 0; part < COUNT_OF(parts); part++)
        for (size_t i = 0; i < parts[part].count; i++)
            names_add(&params, parts[part].items[i]);
    free(a->params.items);
    group_by_free(&a->levels);
    *a = (struct axis){params, pairs, a->level_of, a->numeric && b->numeric};
    index_levels(a);
    return true;
}

static void add_axis(struct sweep *sweep, const char *param)
{
    struct axis axis = axis_of(sweep, param);
    for (size_t i = 0; i < sweep->axis_count; i++) {
        if (zip(sweep, &sweep->axes[i], &axis)) {
            axis_free(&axis);
            return;
        }
    }
    sweep->axes = memory_extend(sweep->axes, sweep->axis_count, sizeof *sweep->axes);
    sweep->axes[sweep->axis_count++] = axis;
}

struct ordering {
    const struct result_case *cases;
    struct names params;
};

static int by_value(const void *first, const void *second, void *context)
{
    const struct ordering *ordering = context;
    const struct group *levels[] = {first, second};
    for (size_t i = 0; i < ordering->params.count; i++) {
        const char *param = ordering->params.items[i];
        const double a = case_param(&ordering->cases[levels[0]->items[0]], param)->number;
        const double b = case_param(&ordering->cases[levels[1]->items[0]], param)->number;
        if (a != b)
            return a < b ? -1 : 1;
    }
    return 0;
}

struct sweep sweep_of(const struct result *result, size_t first, size_t count)
{
    struct sweep sweep = {
        .cases = &result->cases[first],
        .count = count,
        .judged = result_is_judged(result),
    };
    struct names params = {0};
    FOR_EACH (c, sweep.cases, count) {
        for (size_t i = 0; i < c->param_count; i++)
            names_add(&params, c->params[i].name);
        for (size_t i = 0; i < c->row_count; i++)
            if (c->rows[i].status == ROW_OK)
                names_add(&sweep.strategies, c->rows[i].name);
    }
    for (size_t i = 0; i < params.count; i++)
        if (varies(&sweep, params.items[i]))
            add_axis(&sweep, params.items[i]);
    free(params.items);

    for (size_t i = 0; i < sweep.axis_count; i++) {
        struct axis *axis = &sweep.axes[i];
        struct ordering ordering = {sweep.cases, axis->params};
        if (axis->numeric)
            qsort_r(axis->levels.groups, axis->levels.count, sizeof(struct group), by_value,
                    &ordering);
        index_levels(axis);
    }
    return sweep;
}

void sweep_free(struct sweep *sweep)
{
    for (size_t i = 0; i < sweep->axis_count; i++)
        axis_free(&sweep->axes[i]);
    free(sweep->axes);
    free(sweep->strategies.items);
    *sweep = (struct sweep){0};
}

struct group_by sweep_slices(const struct sweep *sweep, size_t along, size_t across)
{
    struct group_by slices = {0};
    const struct group_by *levels = &sweep->axes[along].levels;
    FOR_EACH (level, levels->groups, levels->count) {
        for (size_t i = 0; i < level->count; i++) {
            char *key = text_copy("");
            for (size_t axis = 0; axis < sweep->axis_count; axis++)
                if (axis != along && axis != across)
                    text_append(&key, "%zu ", sweep->axes[axis].level_of[level->items[i]]);
            group_by_add(&slices, level->items[i], "%s", key);
            free(key);
        }
    }
    group_by_close(&slices);
    return slices;
}

struct winners sweep_winners(const struct sweep *sweep, const struct result_case *c, enum use use)
{
    if (!sweep->judged || case_ranked_count(c) < 2)
        return (struct winners){0};
    if (use == USE_GENTLE)
        return c->verdict.gentle;
    return use == USE_ONCE ? c->verdict.once : c->verdict.repeated;
}

const struct row *sweep_winner(const struct sweep *sweep, const struct result_case *c, enum use use)
{
    const struct winners winners = sweep_winners(sweep, c, use);
    return winners.count ? case_ranked_row(c, winners.names[0]) : NULL;
}

const struct row *sweep_unopposed(const struct sweep *sweep, const struct result_case *c)
{
    const struct winners named = c->verdict.repeated;
    const bool alone = sweep->judged && named.count && case_ranked_count(c) == 1;
    return alone ? case_ranked_row(c, named.names[0]) : NULL;
}

bool winners_include(struct winners winners, const char *name)
{
    for (size_t i = 0; i < winners.count; i++)
        if (text_equal(winners.names[i], name))
            return true;
    return false;
}

static bool is_ranked(const struct result_case *c, const struct row *row)
{
    return row && row->status == ROW_OK && !isnan(row_median(row, c->rank_by));
}

size_t case_ranked_count(const struct result_case *c)
{
    size_t count = 0;
    FOR_EACH (row, c->rows, c->row_count)
        count += is_ranked(c, row);
    return count;
}

const struct row *case_ranked_row(const struct result_case *c, const char *name)
{
    const struct row *row = name ? case_row(c, name) : NULL;
    return is_ranked(c, row) ? row : NULL;
}
