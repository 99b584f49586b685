#include "plan/draft.h"

#include "base/text.h"
#include "plan/value.h"

#include <stdlib.h>

/* One --set, on its way through the benchmarks. */
struct override {
    char *key;
    const char *values;
    size_t applied, displaced; /* grids that took it, and those in which it would mean nothing */
    struct error reason;       /* of the last of those */
    struct load load;
};

static bool override_entry(struct override *override, struct entry *entry, struct error *error)
{
    const struct suite *suite = entry->benchmark.suite;
    const size_t index = keyword_index(KEYWORDS(suite->params), override->key);
    const struct param *param = &suite->params[index];
    struct axis axis = {0};
    bool done = !param->name || axis_parse(&axis, param, override->values, error) ||
                error_locate(error, "in the %s suite", suite->name);
    for (size_t i = 0; done && i < entry->grid_count; i++) {
        if (param->name && grid_override(&entry->grids[i], index, &axis, &override->reason)) {
            override->applied++;
            entry->traced.given &= !traced_depends_on(&entry->traced, param->name);
        } else if (param->name) {
            override->displaced++;
        }
        done = load_add(&override->load, &entry->grids[i], error);
    }
    free(axis.numbers);
    return done;
}

static bool reject_key(const struct config *config, const char *key, struct error *error)
{
    struct nearest nearest = {.typed = key};
    const struct suite *offered = NULL;
    for (size_t i = 0; i < config->entry_count; i++) {
        const struct suite *suite = config->entries[i].benchmark.suite;
        for (size_t j = 0; suite != offered && suite->params[j].name; j++)
            nearest_offer(&nearest, suite->params[j].name);
        offered = suite;
    }
    return nearest_reject(&nearest, "parameter", error);
}

static bool override_all(struct plan *plan, struct override *override, struct error *error)
{
    struct config *config = &plan->storage->config;
    for (size_t i = 0; i < config->entry_count; i++)
        if (!override_entry(override, &config->entries[i], error))
            return false;
    config->load = override->load;
    if (override->applied == 0)
        return override->displaced ? error_set(error, "%s", override->reason.text)
                                   : reject_key(config, override->key, error);
    if (override->displaced)
        draft_note(plan, "--set %s has no effect where %s", override->key, override->reason.text);
    return true;
}

static char *key_of(const char *set)
{
    char *padded = text_format("%.*s", (int)strcspn(set, "="), set);
    size_t length;
    const char *start = keyword_trim(padded, &length);
    char *key = text_format("%.*s", (int)length, start);
    free(padded);
    return key;
}

static bool is_set_before(const char *const *sets, size_t index, const char *key)
{
    bool found = false;
    for (size_t i = 0; !found && i < index; i++) {
        char *earlier = key_of(sets[i]);
        found = strcasecmp(earlier, key) == 0;
        free(earlier);
    }
    return found;
}

/* A list would undo a `count` or `size` that was set before it, and `faces` decides what `width`
 * means. So the parameters without a default, which are those, go first. */
static bool goes_first(const struct config *config, const char *key)
{
    for (size_t i = 0; i < config->entry_count; i++) {
        const struct param *params = config->entries[i].benchmark.suite->params;
        const struct param *param = &params[keyword_index(KEYWORDS(params), key)];
        if (param->name && !param->fallback)
            return true;
    }
    return false;
}

static bool override_some(struct plan *plan, const char *const *sets, bool first,
                          struct error *error)
{
    for (size_t i = 0; sets && sets[i]; i++) {
        const char *equals = strchr(sets[i], '=');
        if (!equals)
            return error_set(error, "--set %.100s: expected KEY=VALUE[,VALUE...]", sets[i]);
        struct override override = {key_of(sets[i]), equals + 1};
        bool done = !is_set_before(sets, i, override.key) ||
                    error_set(error, "set twice; list the values with commas");
        if (done && goes_first(&plan->storage->config, override.key) == first)
            done = override_all(plan, &override, error);
        free(override.key);
        if (!done)
            return error_locate(error, "--set %.100s", sets[i]);
    }
    return true;
}

bool draft_override(struct plan *plan, const char *const *sets, struct error *error)
{
    return override_some(plan, sets, true, error) && override_some(plan, sets, false, error);
}
