#include "plan/draft.h"

#include "base/memory.h"
#include "base/text.h"
#include "plan/value.h"

#include <stdarg.h>
#include <stdlib.h>

void draft_note(struct plan *plan, const char *format, ...)
{
    char line[sizeof(struct error)];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    plan->notes = memory_extend(plan->notes, plan->note_count, sizeof *plan->notes);
    plan->notes[plan->note_count++] = text_copy(line);
}

void draft_name(struct draft_case *draft, const char *list_text)
{
    struct plan_case *planned = &draft->planned;
    const struct param *params = planned->benchmark->suite->params;
    free(planned->id);
    planned->id = text_copy(planned->benchmark->name);
    for (size_t i = 0; params[i].name; i++) {
        if (!(draft->named >> i & 1) || param_is_unused(&params[i], planned->values))
            continue;
        const bool known = param_lists_pieces(&params[i]) && list_text;
        char *text =
            known ? text_copy(list_text) : plan_value_text(&params[i], &planned->values[i]);
        text_append(&planned->id, "/%s=%s", params[i].name, text);
        free(text);
    }
}

void draft_compact(struct plan_storage *storage)
{
    size_t kept = 0;
    for (size_t i = 0; i < storage->case_count; i++) {
        struct draft_case *draft = &storage->cases[i];
        if (draft->planned.strategies.count) {
            storage->cases[kept++] = *draft;
            continue;
        }
        free(draft->planned.id);
        free(draft->planned.values);
        lineup_free(&draft->planned.strategies);
        free(draft->own_list);
    }
    storage->case_count = kept;
}

/* Equal ids stay in the order of the plan. */
static int compare_ids(const void *a, const void *b)
{
    const struct draft_case *left = *(struct draft_case *const *)a;
    const struct draft_case *right = *(struct draft_case *const *)b;
    const int order = strcmp(left->planned.id, right->planned.id);
    return order ? order : (left > right) - (left < right);
}

uint32_t draft_unused(const struct draft_case *draft)
{
    const struct param *params = draft->planned.benchmark->suite->params;
    uint32_t unused = 0;
    for (size_t i = 0; params[i].name; i++)
        unused |= (uint32_t)param_is_unused(&params[i], draft->planned.values) << i;
    return unused & draft->named;
}

static bool as_written(const struct draft_case *draft)
{
    return draft->grid && !draft->grid->overridden && !draft_unused(draft);
}

static bool reject_twins(const struct draft_case *first, const struct draft_case *second,
                         struct error *error)
{
    if (first->entry == second->entry)
        error_set(error, "two cases have the id \"%s\"", first->planned.id);
    else
        error_set(error,
                  "the id \"%s\" is taken by benchmarks[%zu] of %s; give one another \"name\"",
                  first->planned.id, first->entry->index, first->entry->file);
    return entry_locate(second->entry, error);
}

bool draft_deduplicate(struct plan *plan, struct error *error)
{
    struct plan_storage *storage = plan->storage;
    struct draft_case **sorted = memory_new(storage->case_count, sizeof *sorted);
    for (size_t i = 0; i < storage->case_count; i++)
        sorted[i] = &storage->cases[i];
    qsort(sorted, storage->case_count, sizeof *sorted, compare_ids);

    bool distinct = true;
    size_t merged = 0;
    for (size_t first = 0, i = 1; distinct && i < storage->case_count; i++) {
        if (!text_equal(sorted[first]->planned.id, sorted[i]->planned.id)) {
            first = i;
        } else if (as_written(sorted[first]) && as_written(sorted[i])) {
            distinct = reject_twins(sorted[first], sorted[i], error);
        } else {
            lineup_add_all(&sorted[first]->planned.strategies, sorted[i]->planned.strategies);
            lineup_free(&sorted[i]->planned.strategies);
            merged++;
        }
    }
    free(sorted);
    if (merged)
        draft_note(plan, "left out %s that the command line turned into a duplicate",
                   units_count_of(merged, "case").text);
    draft_compact(storage);
    return distinct;
}
