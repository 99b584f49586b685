#include "report/figures/renames.h"

#include "base/memory.h"
#include "base/text.h"
#include "plan/keyword.h"

#include <stdlib.h>
#include <strings.h>

static char *trimmed(const char *text, size_t length)
{
    char *part = text_format("%.*s", (int)length, text);
    const char *start = keyword_trim(part, &length);
    memmove(part, start, length);
    part[length] = '\0';
    return part;
}

bool renames_add(struct renames *renames, const char *text, struct error *error)
{
    const size_t length = strcspn(text, "=");
    const char *rest = text + length + (text[length] != '\0');
    const struct rename rename = {trimmed(text, length), trimmed(rest, strlen(rest))};
    const bool repeated = renames_apply(renames, rename.from) != rename.from;
    renames->items = memory_extend(renames->items, renames->count, sizeof rename);
    renames->items[renames->count++] = rename;
    if (!*rename.from || !*rename.to)
        return error_set(error, "\"%.100s\" is not OLD=NEW, as in \"kernel=Our gather\"", text);
    return !repeated || error_set(error, "\"%.100s\" is renamed twice", rename.from);
}

const char *renames_apply(const struct renames *renames, const char *strategy)
{
    FOR_EACH (rename, renames->items, renames->count)
        if (strcasecmp(rename->from, strategy) == 0)
            return rename->to;
    return strategy;
}

/* Whether the new name goes on as a list would: "x, split=y". */
static bool renames_another(const struct rename *rename, const char *strategy)
{
    bool found = false;
    for (const char *comma = rename->to; !found && (comma = strchr(comma, ',')); comma++) {
        char *word = trimmed(comma + 1, strcspn(comma + 1, "="));
        found = strchr(comma, '=') && strcasecmp(word, strategy) == 0;
        free(word);
    }
    return found;
}

static bool check_rename(const struct renames *renames, const struct rename *rename,
                         struct names strategies, struct error *error)
{
    struct nearest nearest = {.typed = rename->from};
    bool known = false;
    FOR_EACH (strategy, strategies.items, strategies.count) {
        const bool is_it = strcasecmp(rename->from, *strategy) == 0;
        known |= is_it;
        nearest_offer(&nearest, *strategy);
        if (!is_it && text_equal(renames_apply(renames, *strategy), rename->to))
            return error_set(error, "%.100s and %.100s would both be called \"%.100s\"",
                             rename->from, *strategy, rename->to);
        if (renames_another(rename, *strategy))
            return error_set(error, "give the option once for each strategy, not a list");
    }
    if (text_equal(rename->to, "ceiling"))
        return error_set(error, "figures call the plain copy \"ceiling\"; choose another name");
    return known || nearest_reject(&nearest, "strategy", error);
}

bool renames_check(const struct renames *renames, struct names strategies, struct error *error)
{
    FOR_EACH (rename, renames->items, renames->count)
        if (!check_rename(renames, rename, strategies, error))
            return false;
    return true;
}

void renames_free(struct renames *renames)
{
    FOR_EACH (rename, renames->items, renames->count) {
        free(rename->from);
        free(rename->to);
    }
    free(renames->items);
}
