#include "compare/differences.h"

#include "base/json.h"
#include "base/memory.h"
#include "base/text.h"
#include "result/emit.h"

#include <stdlib.h>

static const char *const compared_keys[] = {
    "gpu",        "emulated",   "smoke",      "driver",     "cuda_driver",     "cuda_runtime",
    "gpubench",   "pcie",       "cpu",        "os",         "cpu_threads",     "numa_node",
    "sm_mhz_max", "memory_mhz", "throttling", "no_managed", "other_processes", "gpu_memory_bytes",
};

/* Release 1.0 did not record these, which is no change in them. */
static const char *const optional_keys[] = {"concurrent_managed", "pageable_access",
                                            "memory_policy", "mig"};

static bool all_record(const struct stored_run *runs, size_t count, const char *key)
{
    FOR_EACH (run, runs, count)
        if (!json_member(run->result.environment, key))
            return false;
    return true;
}

/* False, an empty list and an unknown value all read the same, so that they do not differ. */
static char *value_text(const struct stored_run *run, const char *group, const char *key)
{
    const cJSON *environment = run->result.environment, *item;
    const cJSON *value = json_member(group ? json_member(environment, group) : environment, key);
    if (cJSON_IsString(value))
        return text_copy(value->valuestring);
    if (cJSON_IsNumber(value))
        return text_format("%.15g", value->valuedouble);
    char *list = NULL;
    cJSON_ArrayForEach (item, value)
        text_append(&list, "%s%s", list ? ", " : "", item->valuestring);
    return list ? list : text_copy(cJSON_IsTrue(value) ? "yes" : "-");
}

/* `group` is the object in the environment that holds the key, or null. */
static void compare_key(struct differences *differences, const struct stored_run *before,
                        size_t count, const struct stored_run *after, const char *group,
                        const char *key)
{
    enum { MOST_SHOWN = 3 };
    char *seen[MOST_SHOWN + 1], *old = NULL, *now = value_text(after, group, key);
    size_t distinct = 0;
    for (size_t i = 0; i < count && distinct < COUNT_OF(seen); i++) {
        char *value = value_text(&before[i], group, key);
        size_t match = 0;
        while (match < distinct && !text_equal(seen[match], value))
            match++;
        if (match == distinct)
            seen[distinct++] = value;
        else
            free(value);
    }
    for (size_t i = 0; i < distinct; i++) {
        text_append(&old, "%s%s", i ? " or " : "", i < MOST_SHOWN ? seen[i] : "others");
        free(seen[i]);
    }
    if (!old || text_equal(old, now)) {
        free(old);
        free(now);
        return;
    }
    differences->items =
        memory_extend(differences->items, differences->count, sizeof *differences->items);
    differences->items[differences->count++] =
        (struct difference){group ? text_format("%s.%s", group, key) : text_copy(key), old, now};
}

/* Those that any of the runs had, since to unset one is a change too. */
static void compare_variables(struct differences *differences, const struct stored_run *before,
                              size_t count, const struct stored_run *after)
{
    cJSON *seen = memory_require(cJSON_CreateObject());
    for (size_t i = 0; i <= count; i++) {
        const struct stored_run *run = i < count ? &before[i] : after;
        const cJSON *variable, *variables = json_member(run->result.environment, "variables");
        cJSON_ArrayForEach (variable, variables) {
            if (json_member(seen, variable->string))
                continue;
            cJSON_AddNullToObject(seen, variable->string);
            compare_key(differences, before, count, after, "variables", variable->string);
        }
    }
    cJSON_Delete(seen);
}

struct differences differences_between(const struct stored_run *before, size_t count,
                                       const struct stored_run *after, bool with_labels)
{
    struct differences differences = {0};
    for (size_t i = 0; i < COUNT_OF(compared_keys); i++)
        compare_key(&differences, before, count, after, NULL, compared_keys[i]);
    FOR_EACH (key, optional_keys, COUNT_OF(optional_keys))
        if (all_record(before, count, *key) && all_record(after, 1, *key))
            compare_key(&differences, before, count, after, NULL, *key);
    compare_variables(&differences, before, count, after);
    const cJSON *labels = with_labels ? json_member(after->result.environment, "labels") : NULL;
    const cJSON *label;
    cJSON_ArrayForEach (label, labels)
        compare_key(&differences, before, count, after, "labels", label->string);
    return differences;
}

void differences_free(struct differences *differences)
{
    for (size_t i = 0; i < differences->count; i++) {
        free(differences->items[i].key);
        free(differences->items[i].before);
        free(differences->items[i].after);
    }
    free(differences->items);
    *differences = (struct differences){0};
}

char *differences_text(const struct differences *differences)
{
    char *text = text_copy("");
    for (size_t i = 0; i < differences->count; i++)
        text_append(&text, "%s%s %s -> %s", i ? ", " : "", differences->items[i].key,
                    differences->items[i].before, differences->items[i].after);
    return text;
}

void differences_emit(cJSON *object, const struct differences *differences)
{
    cJSON *list = cJSON_AddArrayToObject(object, "environment");
    for (size_t i = 0; i < differences->count; i++) {
        cJSON *item = emit_item(list);
        emit_text(item, "key", differences->items[i].key);
        emit_text(item, "before", differences->items[i].before);
        emit_text(item, "after", differences->items[i].after);
    }
}

static const char *kind_of(const struct stored_run *run)
{
    const char *unreal = result_unreal_kind(&run->result);
    return unreal ? unreal : "a full run";
}

char *differences_in_kind(const struct run_set *run_set)
{
    for (size_t i = 1; i < run_set->run_count; i++) {
        const struct stored_run *a = &run_set->runs[i - 1], *b = &run_set->runs[i];
        const char *gpu_a = result_text(&a->result, "gpu"), *gpu_b = result_text(&b->result, "gpu");
        if (!text_equal(kind_of(a), kind_of(b)))
            return text_format("%s is %s and %s is %s", a->name, kind_of(a), b->name, kind_of(b));
        if (!text_equal(gpu_a, gpu_b))
            return text_format("%s ran on %s and %s on %s", a->name, gpu_a, b->name, gpu_b);
    }
    return NULL;
}
