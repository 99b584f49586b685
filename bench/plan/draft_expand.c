#include "plan/draft.h"

#include "base/memory.h"
#include "base/text.h"
#include "plan/value.h"

#include <stdlib.h>

/* The cases of one entry that its suite has excluded, by reason. */
struct exclusions {
    struct exclusion {
        const char *reason;
        size_t cases;
    } * rows;
    size_t count;
};

static void exclusions_add(struct exclusions *exclusions, const char *reason)
{
    size_t row = 0;
    while (row < exclusions->count && !text_equal(exclusions->rows[row].reason, reason))
        row++;
    if (row == exclusions->count)
        exclusions->rows =
            memory_extend(exclusions->rows, exclusions->count++, sizeof *exclusions->rows);
    exclusions->rows[row].reason = reason;
    exclusions->rows[row].cases++;
}

static const char *why_excluded(const struct benchmark *benchmark, const struct value *values)
{
    const struct suite *suite = benchmark->suite;
    const char *reason = suite->excluded ? suite->excluded(values) : NULL;
    for (const struct extra_series *row = suite->series; !reason && row && row->name; row++)
        if (row->absent && text_equal(row->name, benchmark->rank_by))
            reason = row->absent(values);
    return reason;
}

static void expand_grid(struct plan_storage *storage, const struct entry *entry,
                        const struct grid *grid, struct exclusions *exclusions)
{
    const struct suite *suite = entry->benchmark.suite;
    struct draft_case blank = {{.benchmark = &entry->benchmark}, entry, grid};
    struct value values[SUITE_MAX_PARAMS] = {{0}};
    for (size_t i = 0; i < grid->axis_count; i++) {
        values[i].number = value_default(&suite->params[i]);
        blank.named |= (uint32_t)(grid->axes[i].count > 0) << i;
    }
    grid_values(grid, 0, values);
    const size_t list = grid_list(grid), first = storage->case_count;
    char *list_text =
        list < grid->axis_count ? plan_value_text(&suite->params[list], &values[list]) : NULL;

    for (size_t i = 0, count = grid_case_count(grid); i < count; i++) {
        grid_values(grid, i, values);
        const char *reason = why_excluded(&entry->benchmark, values);
        if (reason) {
            exclusions_add(exclusions, reason);
            continue;
        }
        struct draft_case *draft = &storage->cases[storage->case_count++];
        *draft = blank;
        lineup_add_all(&draft->planned.strategies, entry->strategies);
        draft->planned.values = memory_new(grid->axis_count, sizeof *values);
        memcpy(draft->planned.values, values, grid->axis_count * sizeof *values);
        draft_name(draft, list_text);
    }
    for (size_t i = first; i < storage->case_count; i++)
        storage->cases[i].siblings = storage->case_count - first;
    free(list_text);
}

static void note_unused(struct plan *plan, const struct entry *entry, size_t first_case)
{
    uint32_t unused = 0;
    for (size_t i = first_case; i < plan->storage->case_count; i++)
        unused |= draft_unused(&plan->storage->cases[i]);
    const struct param *params = entry->benchmark.suite->params;
    for (size_t i = 0; params[i].name; i++)
        if (unused >> i & 1)
            draft_note(plan, "%s: \"%s\" is ignored for kernels that do not use it",
                       entry->benchmark.name, params[i].name);
}

/* A benchmark without a case is a mistake in the config, unless --set caused it. The error is set
 * in either event, for a plan that has no case at all. */
static bool expand_entry(struct plan *plan, const struct entry *entry, struct error *error)
{
    struct exclusions exclusions = {0};
    const size_t cases_before = plan->storage->case_count;
    bool overridden = false;
    for (size_t i = 0; i < entry->grid_count; i++) {
        expand_grid(plan->storage, entry, &entry->grids[i], &exclusions);
        overridden |= entry->grids[i].overridden;
    }
    FOR_EACH (row, exclusions.rows, exclusions.count)
        draft_note(plan, "%s: left out %s: %s", entry->benchmark.name,
                   units_count_of(row->cases, "case").text, row->reason);
    note_unused(plan, entry, cases_before);
    const bool emptied = exclusions.count > 0 && plan->storage->case_count == cases_before;
    if (emptied) {
        error_set(error, "no case is left: %s", exclusions.rows[0].reason);
        entry_locate(entry, error);
    }
    free(exclusions.rows);
    return !emptied || overridden;
}

/* An entry, and the first that has its name. */
struct named_entry {
    const struct entry *entry, *first;
};

static int compare_places(const struct entry *a, const struct entry *b)
{
    return (a > b) - (a < b);
}

static int by_name(const void *a, const void *b)
{
    const struct named_entry *left = a, *right = b;
    const int order = strcmp(left->entry->benchmark.name, right->entry->benchmark.name);
    return order ? order : compare_places(left->entry, right->entry);
}

static int by_first_mention(const void *a, const void *b)
{
    const struct named_entry *left = a, *right = b;
    const int order = compare_places(left->first, right->first);
    return order ? order : compare_places(left->entry, right->entry);
}

static struct named_entry *order_entries(const struct config *config)
{
    struct named_entry *order = memory_new(config->entry_count, sizeof *order);
    for (size_t i = 0; i < config->entry_count; i++)
        order[i] = (struct named_entry){&config->entries[i], &config->entries[i]};
    qsort(order, config->entry_count, sizeof *order, by_name);
    for (size_t i = 1; i < config->entry_count; i++)
        if (text_equal(order[i].entry->benchmark.name, order[i - 1].entry->benchmark.name))
            order[i].first = order[i - 1].first;
    qsort(order, config->entry_count, sizeof *order, by_first_mention);
    return order;
}

/* Cases of one name share a table and a figure, so they must be of one kind. */
static bool check_same_name(const struct named_entry *named, struct error *error)
{
    const struct benchmark *own = &named->entry->benchmark, *first = &named->first->benchmark;
    const bool is_same_suite = text_equal(own->suite->name, first->suite->name);
    if (is_same_suite && text_equal(own->rank_by, first->rank_by))
        return true;
    error_set(error,
              "benchmarks[%zu] of %s is called \"%s\" too, but has another \"%s\"; give one "
              "another \"name\"",
              named->first->index, named->first->file, own->name,
              is_same_suite ? "rank_by" : "suite");
    return entry_locate(named->entry, error);
}

bool draft_expand(struct plan *plan, struct error *error)
{
    struct plan_storage *storage = plan->storage;
    storage->cases = memory_new(storage->config.load.cases, sizeof *storage->cases);
    struct named_entry *order = order_entries(&storage->config);
    bool expanded = true;
    for (size_t i = 0; expanded && i < storage->config.entry_count; i++)
        expanded = check_same_name(&order[i], error) && expand_entry(plan, order[i].entry, error);
    free(order);
    return expanded && storage->case_count > 0;
}
