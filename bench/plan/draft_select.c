#include "plan/draft.h"

#include "base/glob.h"
#include "base/memory.h"
#include "base/text.h"

#include <stdlib.h>

struct filter {
    const char *option;
    const char *const *globs;
    size_t count;
    bool *matched;
};

static struct filter filter_new(const char *option, const char *const *globs)
{
    const size_t count = keyword_count(KEYWORDS(globs));
    return (struct filter){option, globs, count, memory_new(count, sizeof(bool))};
}

static bool is_start_of(const char *start, const char *row_id)
{
    const size_t length = strlen(start);
    return strncmp(start, row_id, length) == 0 && row_id[length] == '/';
}

static bool filter_matches(struct filter *filter, const char *row_id)
{
    bool any = false;
    for (size_t i = 0; i < filter->count; i++) {
        /* A pattern may not end early, or "*pinned" would take in every "from=pinned". */
        const bool matches =
            is_start_of(filter->globs[i], row_id) || glob_matches(filter->globs[i], row_id, 0);
        filter->matched[i] |= matches;
        any |= matches;
    }
    return any;
}

static void filter_end(struct filter *filter, struct plan *plan)
{
    for (size_t i = 0; i < filter->count; i++)
        if (!filter->matched[i])
            draft_note(plan, "%s %s matches no row", filter->option, filter->globs[i]);
    free(filter->matched);
}

static char *row_id(const struct plan_case *planned, size_t strategy)
{
    return text_format("%s/%s", planned->id, planned->strategies.items[strategy]->name);
}

static void select_rows(struct plan_case *planned, struct filter *only, struct filter *skip)
{
    size_t kept = 0;
    for (size_t i = 0; i < planned->strategies.count; i++) {
        char *id = row_id(planned, i);
        const bool wanted = only->count == 0 || filter_matches(only, id);
        if (!filter_matches(skip, id) && wanted)
            planned->strategies.items[kept++] = planned->strategies.items[i];
        free(id);
    }
    planned->strategies.count = kept;
}

bool draft_select(struct plan *plan, const struct plan_request *request, struct error *error)
{
    struct plan_storage *storage = plan->storage;
    char *example = row_id(&storage->cases[0].planned, 0);

    struct filter only = filter_new("--only", request->only);
    struct filter skip = filter_new("--skip", request->skip);
    for (size_t i = 0; only.count + skip.count > 0 && i < storage->case_count; i++)
        select_rows(&storage->cases[i].planned, &only, &skip);
    filter_end(&only, plan);
    filter_end(&skip, plan);

    draft_compact(storage);
    if (storage->case_count == 0)
        error_set(error, "no row is left after %s; a glob must match a whole row id, such as %s",
                  !skip.count  ? "--only"
                  : only.count ? "--only and --skip"
                               : "--skip",
                  example);
    free(example);
    return storage->case_count > 0;
}
