#include "plan/plan.h"

#include "base/memory.h"
#include "plan/draft.h"

#include <stdlib.h>

static bool read_configs(struct plan *plan, const struct plan_request *request, struct error *error)
{
    struct config *config = &plan->storage->config;
    config->paired = request->paired;
    config->sets = request->sets;
    for (const char *const *path = request->paths; path && *path; path++)
        if (!config_read(config, request->suites, *path, error))
            return false;
    draft_join_plugins(config, request->suites);
    draft_check_traced(plan);
    return config->entry_count > 0 ||
           error_set(error, "no config is given; try: gpubench -c quick");
}

static void publish(struct plan *plan)
{
    struct plan_storage *storage = plan->storage;
    for (size_t i = 0; i < storage->config.entry_count; i++) {
        struct entry *entry = &storage->config.entries[i];
        entry->benchmark.stopping = (struct stopping){
            .precision = (double)entry->measure[MEASURE_PRECISION] / SHARE_WHOLE,
            .max_time_us = (double)entry->measure[MEASURE_MAX_TIME] / 1e3,
            .rounds = (size_t)entry->measure[MEASURE_ROUNDS],
        };
    }
    plan->case_count = storage->case_count;
    plan->cases = memory_new(plan->case_count, sizeof *plan->cases);
    plan->config = draft_config(storage);
    for (size_t i = 0; i < plan->case_count; i++) {
        draft_add_bases(&storage->cases[i].planned);
        plan->cases[i] = storage->cases[i].planned;
    }
}

bool plan_make(struct plan *plan, const struct plan_request *request, struct error *error)
{
    *plan = (struct plan){.storage = memory_new(1, sizeof *plan->storage)};
    const bool made = read_configs(plan, request, error) &&
                      draft_override(plan, request->sets, error) && draft_expand(plan, error) &&
                      draft_deduplicate(plan, error) && draft_select(plan, request, error) &&
                      (!request->smoke || draft_smoke(plan, error));
    if (made)
        publish(plan);
    else
        plan_free(plan);
    return made;
}

void plan_free(struct plan *plan)
{
    struct plan_storage *storage = plan->storage;
    if (storage) {
        for (size_t i = 0; i < storage->case_count; i++)
            lineup_free(&storage->cases[i].planned.strategies);
        draft_compact(storage);
        free(storage->cases);
        config_free(&storage->config);
        free(storage);
    }
    for (size_t i = 0; i < plan->note_count; i++)
        free(plan->notes[i]);
    free(plan->notes);
    free(plan->cases);
    cJSON_Delete(plan->config);
    *plan = (struct plan){0};
}
