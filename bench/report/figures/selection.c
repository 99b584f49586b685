#include "report/figures/selection.h"

#include "base/glob.h"
#include "base/memory.h"
#include "base/text.h"
#include "plan/keyword.h"

#include <fnmatch.h>
#include <stdlib.h>

void selection_add(struct selection *selection, const char *list)
{
    char *copy = text_copy(list);
    for (char *rest = copy, *item; (item = strsep(&rest, ","));) {
        size_t length;
        const char *pattern = keyword_trim(item, &length);
        if (!length && selection->count)
            continue;
        selection->picks = memory_extend(selection->picks, selection->count, sizeof(struct pick));
        selection->picks[selection->count++].pattern = text_format("%.*s", (int)length, pattern);
    }
    free(copy);
}

bool selection_takes(struct selection *selection, const char *name)
{
    if (!selection->count)
        return true;
    if (names_find(selection->offered, name) == selection->offered.count)
        names_add(&selection->offered, text_copy(name));
    bool taken = false;
    for (size_t i = 0; i < selection->count; i++) {
        struct pick *pick = &selection->picks[i];
        if (glob_matches(pick->pattern, name, FNM_CASEFOLD))
            taken = pick->used = true;
    }
    return taken;
}

bool selection_check(const struct selection *selection, const char *what, struct error *error)
{
    FOR_EACH (pick, selection->picks, selection->count) {
        if (pick->used)
            continue;
        struct nearest nearest = {.typed = pick->pattern};
        for (size_t i = 0; i < selection->offered.count; i++)
            nearest_offer(&nearest, selection->offered.items[i]);
        nearest_reject(&nearest, what, error);
        return error_locate(error, "--%s", what);
    }
    return true;
}

void selection_free(struct selection *selection)
{
    FOR_EACH (pick, selection->picks, selection->count)
        free(pick->pattern);
    for (size_t i = 0; i < selection->offered.count; i++)
        free((char *)selection->offered.items[i]);
    free(selection->picks);
    free(selection->offered.items);
}
