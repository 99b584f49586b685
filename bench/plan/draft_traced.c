#include "plan/draft.h"

#include "base/memory.h"

static int64_t fingerprint_of(struct traced traced, const struct grid *grid)
{
    traced.figures[TRACED_FINGERPRINT] = 0;
    for (size_t i = 0; i < grid->axis_count; i++) {
        const struct param *param = &grid->params[i];
        const struct axis *axis = &grid->axes[i];
        if (param->kind == PARAM_WORD) {
            FOR_EACH (number, axis->numbers, axis->count)
                traced_add_word(&traced, param->name, param->words[*number]);
        } else if (axis->count) {
            traced_add_numbers(&traced, param->name, axis->numbers, axis->count);
        }
    }
    return traced.figures[TRACED_FINGERPRINT];
}

void draft_check_traced(struct plan *plan)
{
    const struct config *config = &plan->storage->config;
    for (size_t i = 0; i < config->entry_count; i++) {
        struct entry *entry = &config->entries[i];
        const int64_t imported = entry->traced.figures[TRACED_FINGERPRINT];
        if (!imported)
            continue;
        FOR_EACH (grid, entry->grids, entry->grid_count)
            entry->traced.given &= fingerprint_of(entry->traced, grid) == imported;
        if (!entry->traced.given)
            draft_note(plan,
                       "%s: its \"params\" were changed after the import, so \"traced\" is ignored "
                       "and no savings are estimated",
                       entry->benchmark.name);
    }
}
