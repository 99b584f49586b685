/* Where plug-ins' strategies run. */
#include "plan/draft.h"

#include "base/memory.h"

/* A suite with free parameters has a copy for each benchmark. */
static bool is_of(const struct entry *entry, const struct suite *suite)
{
    return entry->benchmark.suite->strategies == suite->strategies;
}

static bool is_named(const struct config *config, const struct suite *suite, const char *plugin)
{
    FOR_EACH (entry, config->entries, config->entry_count)
        for (size_t i = 0; is_of(entry, suite) && i < entry->strategies.count; i++)
            if (entry->names_strategies && entry->strategies.items[i]->plugin == plugin)
                return true;
    return false;
}

static void join_suite(struct config *config, const struct suite *suite)
{
    struct lineup joining = {0};
    for (const struct strategy *strategy = suite->strategies; strategy->name; strategy++)
        if (strategy->plugin && !strategy->is_base && !is_named(config, suite, strategy->plugin))
            lineup_add(&joining, strategy);
    for (size_t i = 0; i < config->entry_count; i++)
        if (is_of(&config->entries[i], suite))
            lineup_add_all(&config->entries[i].strategies, joining);
    lineup_free(&joining);
}

void draft_join_plugins(struct config *config, const struct suite *const *suites)
{
    for (; *suites; suites++)
        join_suite(config, *suites);
}

void draft_add_bases(struct plan_case *planned)
{
    /* In a suite of kernels, it is the kernel that has two builds, and not the strategy. */
    bool paired = true;
    const struct param *params = planned->benchmark->suite->params;
    for (size_t i = 0; params[i].name; i++)
        paired &= !params[i].takes_kernels || planned->values[i].base;

    struct lineup whole = {0};
    FOR_EACH (item, planned->strategies.items, planned->strategies.count) {
        lineup_add(&whole, *item);
        for (const struct strategy *other = planned->benchmark->suite->strategies; other->name;
             other++)
            if ((other == (*item)->base && paired) || other->base == *item)
                lineup_add(&whole, other);
    }
    lineup_free(&planned->strategies);
    planned->strategies = whole;
}
