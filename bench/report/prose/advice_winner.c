#include "report/prose/advice_winner.h"

#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"
#include "report/prose/glossary.h"
#include "report/prose/remedies.h"

#include <ctype.h>
#include <stdlib.h>

/* The same words as a call site gets, where there are any for this strategy. */
static char *say_remedy(const struct result_case *c, const char *name)
{
    const enum pattern pattern =
        text_equal(c->suite, "alloc") ? PATTERN_REALLOCATIONS : PATTERN_COPIES;
    size_t count;
    struct remedy *remedies = remedies_for(
        &(struct situation){c, c->verdict.baseline, pattern, LANGUAGE_C, NAN, NAN}, &count);
    char *text = NULL;
    FOR_EACH (remedy, remedies, count)
        if (!text && remedy->strategy && text_equal(remedy->strategy, name))
            text = text_copy(remedy->text);
    free(remedies);
    return text;
}

static char *say_strategy(const struct strategy *strategy)
{
    if (strategy->change.text)
        return text_copy(strategy->change.text);
    if (strategy->call)
        return text_format(
            "From the gpucopy library, call %s. Call `cudaStreamSynchronize` before the host "
            "reads or reuses the buffers",
            strategy->call);
    const char *help = strategy->help;
    return text_format("Use this approach: %c%s", isupper(help[1]) ? *help : tolower(*help),
                       help + 1);
}

/* Adds the advice for every winner of the case, since the one that wins most cases of a sweep need
 * not be the first in a tie. False if there is none. */
static bool add_case(struct group_by *texts, size_t index, const struct result_case *c)
{
    const struct winners winners = c->verdict.repeated;
    if (!c->verdict.baseline || winners_include(winners, c->verdict.baseline))
        return false;
    bool advised = false;
    FOR_EACH (name, winners.names, winners.count) {
        const struct strategy *strategy = glossary_strategy(c->suite, *name);
        /* A lower bound's verdict has named the best allocator. */
        if (!strategy || strategy->role == ROLE_LOWER_BOUND)
            continue;
        char *text = say_remedy(c, *name);
        text = text ? text : say_strategy(strategy);
        group_by_add(texts, index, "%s. This is the strategy `%s`, which wins", text, *name);
        free(text);
        advised = true;
    }
    return advised;
}

char *advise_winner(const struct result_case *cases, size_t count)
{
    struct group_by texts = {0};
    size_t advised = 0;
    for (size_t i = 0; i < count; i++)
        advised += add_case(&texts, i, &cases[i]);
    group_by_close(&texts);
    group_by_rank(&texts);
    char *text = texts.count && 2 * advised >= count ? text_copy(texts.groups->key) : NULL;
    if (text && count > 1)
        text_append(&text, ", ahead of the baseline, in %s of %s",
                    units_count((double)texts.groups->count).text,
                    units_count_of(count, "case").text);
    if (text)
        text_append(&text, ".");
    group_by_free(&texts);
    return text;
}
