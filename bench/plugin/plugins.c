#include "plugin/plugins.h"

#include "analysis/pair.h"
#include "base/memory.h"
#include "base/text.h"
#include "plan/keyword.h"
#include "plugin/adapters.h"
#include "plugin/sharing.h"
#include "plugin/survey.h"
#include "record/emit.h"
#include "suites/suites.h"

#include <stdlib.h>

struct extended_suite {
    struct suite suite;
    struct strategy
        *strategies; /* the suite's own, then the plug-ins', whose names are held here */
    size_t count;
};

static size_t suite_count(void)
{
    size_t count = 0;
    while (suites[count])
        count++;
    return count;
}

static void copy_suites(struct plugins *plugins, size_t room)
{
    plugins->storage = memory_new(suite_count(), sizeof *plugins->storage);
    plugins->suites = memory_new(suite_count() + 1, sizeof *plugins->suites);
    for (size_t i = 0; suites[i]; i++) {
        const size_t count = keyword_count(KEYWORDS(suites[i]->strategies));
        struct extended_suite *extended = &plugins->storage[i];
        *extended = (struct extended_suite){
            *suites[i], memory_new(count + room + 1, sizeof(struct strategy)), count};
        extended->suite.strategies =
            memcpy(extended->strategies, suites[i]->strategies, count * sizeof(struct strategy));
        plugins->suites[i] = &extended->suite;
    }
}

static struct extended_suite *suite_of(const struct plugins *plugins, const struct plugged *plugged)
{
    size_t i = 0;
    while (suites[i] != (plugged->kind == PLUGGED_COPY ? &copy_suite : &alloc_suite))
        i++;
    return &plugins->storage[i];
}

/* The table's last row, whose name is null, if there is none. */
static struct strategy *named(const struct extended_suite *extended, const char *name)
{
    return &extended->strategies[keyword_index(KEYWORDS(extended->strategies), name)];
}

static bool add_strategy(struct plugins *plugins, const struct library *library,
                         const struct plugged *plugged, struct error *error)
{
    struct extended_suite *extended = suite_of(plugins, plugged);
    if (extended->count == RESULT_MOST_NAMES)
        return error_set(error, "%s: a result holds at most %d strategies of one suite",
                         library->given, RESULT_MOST_NAMES);
    char *name = text_format("%s%s", plugged->name, library->is_base ? PAIR_SUFFIX : "");
    struct strategy *row = named(extended, name);
    const bool awaited = row->needs_plugin; /* the suite has kept this row for it */
    if ((row->name && !awaited) || strcasecmp(name, "ceiling") == 0) {
        free(name);
        return error_set(error, "%s: the name \"%s\" is already taken, by %s%s", library->given,
                         plugged->name, row->plugged ? row->plugged->file : "gpubench itself",
                         row->plugged && row->plugged->file != library->given && !library->is_base
                             ? "; to compare two builds, give the older with --against"
                             : "");
    }

    /* One that only the base has goes with the first plug-in, so that the gate misses it. */
    struct strategy *head = library->is_base ? named(extended, plugged->name) : NULL;
    const bool paired = head && head->plugged;
    *row = (struct strategy){
        .name = name,
        .help = plugged->summary ? plugged->summary : "A plug-in's strategy",
        .run = plugged->kind == PLUGGED_COPY ? adapter_copy : adapter_alloc,
        .opt_in = paired,
        .plugin = library->is_base ? plugins->libraries->path : library->path,
        .plugged = plugged,
        .is_base = paired,
    };
    if (paired)
        head->base = row;
    extended->count += !awaited;
    return true;
}

static bool check_pairs(const struct plugins *plugins, struct error *error)
{
    FOR_EACH (library, plugins->libraries, plugins->count) {
        bool paired = !library->is_base;
        FOR_EACH (plugged, library->rows, library->row_count)
            paired |= named(suite_of(plugins, plugged), plugged->name)->base != NULL;
        if (!paired)
            return error_set(error,
                             "--against %s: no --plugin has a strategy of the same name as one of "
                             "its own, such as \"%s\"",
                             library->given, library->rows->name);
    }
    return true;
}

static bool find_all(struct plugins *plugins, const char *const *given, bool are_bases,
                     struct error *error)
{
    for (; *given; given++)
        if (!library_find(&plugins->libraries[plugins->count++], *given, are_bases, error))
            return false;
    return true;
}

bool plugins_load(struct plugins *plugins, const char *const *given, const char *const *against,
                  double limit_us, struct error *error)
{
    const size_t count = keyword_count(KEYWORDS(given)) + keyword_count(KEYWORDS(against));
    *plugins = (struct plugins){memory_new(count, sizeof *plugins->libraries)};
    if (*against && !*given)
        return error_set(error, "--against needs --plugin, with the newer build");
    if (!find_all(plugins, given, false, error) || !find_all(plugins, against, true, error))
        return false;

    size_t room = 0;
    for (size_t i = 0; i < count; i++) {
        if (!survey_library(&plugins->libraries[i], limit_us, &plugins->crashed, error))
            return false;
        room += plugins->libraries[i].row_count;
    }
    if (!sharing_check(plugins->libraries, count, &plugins->shared, error))
        return false;
    copy_suites(plugins, room);
    FOR_EACH (library, plugins->libraries, count)
        FOR_EACH (plugged, library->rows, library->row_count)
            if (!add_strategy(plugins, library, plugged, error))
                return false;
    return check_pairs(plugins, error);
}

bool plugins_bind(const struct plugins *plugins, struct error *error)
{
    FOR_EACH (library, plugins->libraries, plugins->count)
        if (!library_bind(library, error))
            return false;
    return true;
}

void plugins_free(struct plugins *plugins)
{
    for (size_t i = 0; plugins->storage && suites[i]; i++) {
        const struct extended_suite *extended = &plugins->storage[i];
        for (size_t k = 0; k < extended->count; k++)
            if (extended->strategies[k].plugged)
                free((char *)extended->strategies[k].name);
        free(extended->strategies);
    }
    for (size_t i = 0; i < plugins->count; i++)
        library_free(&plugins->libraries[i]);
    free(plugins->libraries);
    free(plugins->storage);
    free(plugins->suites);
    free(plugins->shared);
}

bool plugins_planned(const struct library *library, const struct plan *plan)
{
    FOR_EACH (planned, plan->cases, plan->case_count)
        FOR_EACH (strategy, planned->strategies.items, planned->strategies.count)
            if ((*strategy)->plugged && (*strategy)->plugged->file == library->given)
                return true;
    return false;
}

void plugins_describe(const struct plugins *plugins, cJSON *environment)
{
    if (plugins->shared)
        emit_text(environment, "shared_by_plugins", plugins->shared);
    cJSON *list = plugins->count ? cJSON_AddArrayToObject(environment, "plugins") : NULL;
    FOR_EACH (library, plugins->libraries, plugins->count) {
        cJSON *item = emit_item(list);
        emit_text(item, "path", library->given);
        emit_text(item, "sha256", library->object.sha256);
        cJSON_AddBoolToObject(item, "base", library->is_base);
    }
}
