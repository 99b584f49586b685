#include "plugin/plugins.h"

#include "base/memory.h"
#include "plan/keyword.h"
#include "plugin/sharing.h"
#include "plugin/survey.h"
#include "result/emit.h"

#include <stdlib.h>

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

    for (size_t i = 0; i < count; i++)
        if (!survey_library(&plugins->libraries[i], limit_us, &plugins->crashed, error))
            return false;
    return sharing_check(plugins->libraries, count, &plugins->shared, error) &&
           extension_make(&plugins->extension, plugins->libraries, count, error);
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
    extension_free(&plugins->extension);
    for (size_t i = 0; i < plugins->count; i++)
        library_free(&plugins->libraries[i]);
    free(plugins->libraries);
    free(plugins->shared);
}

static bool is_from(const struct plugged *plugged, const struct library *library)
{
    return plugged && plugged->file == library->given;
}

bool plugins_planned(const struct library *library, const struct plan *plan)
{
    FOR_EACH (planned, plan->cases, plan->case_count) {
        FOR_EACH (strategy, planned->strategies.items, planned->strategies.count)
            if (is_from((*strategy)->plugged, library))
                return true;
        for (size_t i = 0; planned->benchmark->suite->params[i].name; i++)
            if (is_from(planned->values[i].plugged, library) ||
                is_from(planned->values[i].base, library))
                return true;
    }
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
