#include "suites/custom/lookups.h"

#include "base/memory.h"
#include "base/text.h"
#include "plan/value.h"

#include <pthread.h>
#include <stdlib.h>

struct lookups {
    pthread_mutex_t lock;
    char **names;
    size_t count;
};

static cudaError_t release(void *resource)
{
    struct lookups *lookups = resource;
    for (size_t i = 0; i < lookups->count; i++)
        free(lookups->names[i]);
    free(lookups->names);
    return cudaSuccess;
}

struct lookups *lookups_open(struct trial *t)
{
    struct lookups *lookups = trial_memory(t, 1, sizeof *lookups);
    *lookups = (struct lookups){.lock = PTHREAD_MUTEX_INITIALIZER};
    trial_defer(t, release, lookups);
    return lookups;
}

static bool was_asked_for(const struct lookups *lookups, const char *name)
{
    for (size_t i = 0; i < lookups->count; i++)
        if (text_equal(lookups->names[i], name))
            return true;
    return false;
}

void lookups_note(void *context, const char *name)
{
    struct lookups *lookups = context;
    pthread_mutex_lock(&lookups->lock);
    if (!was_asked_for(lookups, name)) {
        lookups->names = memory_extend(lookups->names, lookups->count, sizeof *lookups->names);
        lookups->names[lookups->count++] = text_copy(name);
    }
    pthread_mutex_unlock(&lookups->lock);
}

static bool case_has(const struct trial *t, const char *name)
{
    const struct param *params = trial_params(t);
    for (size_t i = 0; params[i].name; i++)
        if (text_equal(params[i].name, name))
            return param_applies(params, trial_values(t), i);
    return false;
}

bool lookups_check(struct trial *t, const struct lookups *lookups, uint32_t *unread)
{
    const struct param *params = trial_params(t);
    for (size_t i = 0; params[i].name; i++) {
        if (!case_has(t, params[i].name) || was_asked_for(lookups, params[i].name)) {
            *unread &= ~(1U << i);
            continue;
        }
        struct nearest nearest = {.typed = params[i].name};
        for (size_t k = 0; k < lookups->count; k++)
            if (!case_has(t, lookups->names[k]))
                nearest_offer(&nearest, lookups->names[k]);
        if (nearest.word)
            return trial_fail(t, "the task reads no parameter \"%s\"; did you mean \"%s\"?",
                              nearest.typed, nearest.word);
    }
    return true;
}
