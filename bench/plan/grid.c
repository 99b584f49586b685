#include "plan/grid.h"

#include "base/memory.h"
#include "base/text.h"
#include "plan/keys.h"
#include "plan/plan.h"
#include "plan/value.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static bool axis_add(struct axis *axis, const struct param *param, int64_t number,
                     struct error *error)
{
    const size_t limit = param_is_list(param) ? PLAN_MAX_LIST_ENTRIES : PLAN_MAX_CASES;
    if (axis->count == limit)
        return error_set(error, "more than the limit of %s %s", units_count((double)limit).text,
                         param_is_list(param) ? "entries in a list" : "cases");
    axis->numbers = memory_extend(axis->numbers, axis->count, sizeof *axis->numbers);
    axis->numbers[axis->count++] = number;
    return true;
}

/* On failure `*place` is the index of the entry at fault. */
static bool check_replay(const struct axis *replay, size_t *place, struct error *error)
{
    bool *freed = memory_new(replay->count, sizeof *freed);
    int64_t made = 0;
    for (*place = 0; *place < replay->count; ++*place) {
        const int64_t entry = replay->numbers[*place];
        if (entry > 0) {
            made++;
        } else if (entry == 0) {
            error_set(error,
                      "0 is not allowed: n allocates n bytes, and -k frees the k-th allocation");
            break;
        } else if (-entry > made || freed[-entry - 1]) {
            error_set(error, "frees allocation %" PRId64 ", which is %s", -entry,
                      -entry > made ? "not made yet" : "already freed");
            break;
        } else {
            freed[-entry - 1] = true;
        }
    }
    free(freed);
    return *place == replay->count;
}

bool axis_parse(struct axis *axis, const struct param *param, const char *text, struct error *error)
{
    char *copy = text_copy(text);
    bool parsed = true;
    for (char *rest = copy; parsed && rest;) {
        int64_t number;
        parsed = value_parse(param, strsep(&rest, ","), &number, error) &&
                 axis_add(axis, param, number, error);
    }
    free(copy);
    size_t place;
    return parsed && (param->kind != PARAM_REPLAY || check_replay(axis, &place, error));
}

struct range {
    int64_t from, to, step;
    double times;
};

static bool read_factor(const struct reader *reader, const cJSON *item, double *times)
{
    static const double largest = 1e15;
    *times = cJSON_GetNumberValue(item);
    if (cJSON_IsString(item)) {
        size_t length;
        char *end;
        const char *text = keyword_trim(item->valuestring, &length);
        *times = strtod(text, &end);
        if (end != text + length || strpbrk(text, "xX"))
            *times = NAN;
    }
    return (*times > 1 && *times < largest) ||
           reader_reject(reader, item, "expected a factor above 1, such as 2 or 1.5");
}

static bool read_range(const struct reader *reader, const cJSON *object, const struct param *param,
                       struct range *range)
{
    const cJSON *members[RANGE_KEYS] = {0};
    if (!reader_members(reader, object, KEYWORDS(range_keys), members))
        return false;
    const cJSON *times = members[RANGE_TIMES], *step = members[RANGE_STEP];
    if (!members[RANGE_FROM] || !members[RANGE_TO] || !times == !step)
        return reader_reject(reader, object,
                             "a range needs \"from\", \"to\", and either \"times\" or \"step\"");

    const struct param bound = {.kind = param->kind, .min = param->min, .max = param->max};
    const struct param distance = {.kind = param->kind, .min = 1, .max = param->max};
    if (!reader_value(reader, members[RANGE_FROM], &bound, &range->from) ||
        !reader_value(reader, members[RANGE_TO], &bound, &range->to))
        return false;
    if (range->from > range->to)
        return reader_reject(reader, object, "\"from\" is above \"to\"");
    if (times && range->from == 0)
        return reader_reject(reader, object, "a range with \"times\" cannot start from 0");
    return times ? read_factor(reader, times, &range->times)
                 : reader_value(reader, step, &distance, &range->step);
}

static bool add_range(struct axis *axis, const struct param *param, const struct range *range,
                      struct error *error)
{
    int64_t previous = -1;
    for (double exact = (double)range->from; round(exact) <= (double)range->to;) {
        /* A small factor would repeat a small value, perhaps for ever: go to the next one. */
        if (llround(exact) == previous) {
            exact = (double)previous + 1;
            continue;
        }
        previous = llround(exact);
        if (!axis_add(axis, param, previous, error))
            return false;
        exact = range->step ? exact + (double)range->step : exact * range->times;
    }
    return true;
}

static bool read_axis(struct axis *axis, const struct param *param, const struct reader *reader,
                      const cJSON *items)
{
    if (param_is_list(param) && !cJSON_IsArray(items))
        return reader_reject(reader, items, "expected a list: [...]");
    if (!reader_first(items))
        return reader_reject(reader, items, "the list is empty");
    for (const cJSON *item = reader_first(items); item; item = reader_next(items, item)) {
        if (param_is_list(param) && cJSON_IsArray(item))
            return reader_reject(reader, item, "\"%s\" takes one list, and cannot be swept",
                                 param->name);
        const bool is_range =
            cJSON_IsObject(item) && param->kind != PARAM_WORD && !param_is_list(param);
        struct range range = {0};
        if (is_range ? !read_range(reader, item, param, &range)
                     : !reader_value(reader, item, param, &range.from))
            return false;
        if (is_range ? !add_range(axis, param, &range, reader->error)
                     : !axis_add(axis, param, range.from, reader->error))
            return reader_locate(reader, items);
    }
    size_t place;
    return param->kind != PARAM_REPLAY || check_replay(axis, &place, reader->error) ||
           reader_locate(reader, cJSON_GetArrayItem(items, (int)place));
}

/* Whether the grid gives the number and sizes of its pieces through this parameter. */
static bool gives_pieces(const struct grid *grid, size_t param)
{
    return grid->axes[param].count > 0 &&
           (param_lists_pieces(&grid->params[param]) || param_yields_to_list(&grid->params[param]));
}

static bool gives(const struct grid *grid, const char *name)
{
    return grid->axes[keyword_index(KEYWORDS(grid->params), name)].count > 0;
}

/* False, with the reason, if the parameter would mean nothing beside those that the grid gives. */
static bool has_room_for(const struct grid *grid, const struct param *param, struct error *error)
{
    if (param->needs && !gives(grid, param->needs))
        return error_set(error, "\"%s\" has no effect without \"%s\"", param->name, param->needs);
    if (param->yields_to && gives(grid, param->yields_to))
        return error_set(error, "\"%s\" replaces \"%s\"", param->yields_to, param->name);
    return true;
}

bool grid_read(struct grid *grid, const struct param *params, const struct reader *reader,
               const cJSON *object)
{
    *grid = (struct grid){params, .axis_count = keyword_count(KEYWORDS(params))};
    grid->axes = memory_new(grid->axis_count, sizeof *grid->axes);
    const cJSON *members[SUITE_MAX_PARAMS] = {0};
    if (object && !reader_members(reader, object, KEYWORDS(params), members))
        return false;
    for (size_t i = 0; i < grid->axis_count; i++)
        if (members[i] && !read_axis(&grid->axes[i], &params[i], reader, members[i]))
            return false;

    struct error reason;
    for (size_t i = 0; i < grid->axis_count; i++)
        if (members[i] && !has_room_for(grid, &params[i], &reason))
            return reader_reject(reader, object, "%s", reason.text);

    const size_t list = grid_list(grid);
    for (size_t i = 0; list < grid->axis_count && i < grid->axis_count; i++)
        if (i != list && gives_pieces(grid, i))
            return reader_reject(reader, object, "\"%s\" replaces \"%s\"; give only one of them",
                                 params[list].name, params[i].name);
    return true;
}

void grid_free(struct grid *grid)
{
    for (size_t i = 0; i < grid->axis_count; i++)
        free(grid->axes[i].numbers);
    free(grid->axes);
}

bool grid_override(struct grid *grid, size_t param, const struct axis *axis, struct error *reason)
{
    const struct param *own = &grid->params[param];
    if (param_yields_to_list(own) && grid_list(grid) < grid->axis_count)
        return error_set(reason, "\"sizes\" or \"replay\" replaces it");
    if (!has_room_for(grid, own, reason))
        return false;
    for (size_t i = 0; i < grid->axis_count; i++) {
        const char *yields_to = grid->params[i].yields_to;
        const bool of_pieces = gives_pieces(grid, i) || grid->params[i].kind == PARAM_STREAMS;
        if (i == param || (param_lists_pieces(own) && of_pieces) ||
            (yields_to && text_equal(yields_to, own->name))) {
            free(grid->axes[i].numbers);
            grid->axes[i] = (struct axis){0};
        }
    }
    int64_t *numbers = memory_new(axis->count, sizeof *numbers);
    memcpy(numbers, axis->numbers, axis->count * sizeof *numbers);
    grid->axes[param] = (struct axis){numbers, axis->count};
    grid->overridden = true;
    return true;
}

size_t grid_list(const struct grid *grid)
{
    size_t i = 0;
    while (i < grid->axis_count && !(param_lists_pieces(&grid->params[i]) && grid->axes[i].count))
        i++;
    return i;
}

size_t grid_case_count(const struct grid *grid)
{
    size_t count = 1;
    for (size_t i = 0; i < grid->axis_count; i++)
        if (grid->axes[i].count && !param_is_list(&grid->params[i]))
            count = size_multiply(count, grid->axes[i].count);
    return count;
}

void grid_values(const struct grid *grid, size_t case_index, struct value *values)
{
    for (size_t i = grid->axis_count; i-- > 0;) {
        const struct axis *axis = &grid->axes[i];
        if (axis->count == 0)
            continue;
        if (param_is_list(&grid->params[i])) {
            values[i] = (struct value){.list = axis->numbers, .length = axis->count};
        } else {
            values[i].number = axis->numbers[case_index % axis->count];
            case_index /= axis->count;
        }
        if (grid->params[i].meanings) {
            values[i].plugged = grid->params[i].meanings[values[i].number].plugged;
            values[i].base = grid->params[i].meanings[values[i].number].base;
        }
        values[i].given = true;
    }
}
