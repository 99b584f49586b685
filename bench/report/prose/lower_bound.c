/* What to recommend when the winner is a lower bound: a strategy that only shows the lowest
 * possible cost, and that no library offers. */
#include "report/prose/say.h"

#include "analysis/ranking.h"
#include "base/memory.h"
#include "base/text.h"
#include "report/prose/glossary.h"
#include "report/prose/phrase.h"

#include <stdlib.h>

static const struct row *winning_lower_bound(const struct sweep *sweep, const struct result_case *c)
{
    const struct winners winners = sweep_winners(sweep, c, USE_REPEATED);
    FOR_EACH (name, winners.names, winners.count)
        if (glossary_role(c, case_row(c, *name)) == ROLE_LOWER_BOUND)
            return case_row(c, *name);
    return NULL;
}

static const struct row *best_allocator(const struct sweep *sweep, const struct result_case *c)
{
    const struct ranking ranking = ranking_of(sweep, c);
    const struct row *best = NULL;
    for (size_t i = 0; !best && i < ranking.count; i++)
        if (glossary_role(c, ranking.rows[i]) == ROLE_ALLOCATOR)
            best = ranking.rows[i];
    free(ranking.rows);
    return best;
}

static void append_best(char **text, const struct sweep *sweep, const struct group *cases,
                        size_t of)
{
    const struct result_case *c = &sweep->cases[cases->items[0]];
    const struct strategy *strategy = glossary_strategy(c->suite, cases->key);
    text_append(text, " Of the ready-made allocators that ran, `%s` is the best", cases->key);
    if (cases->count < of)
        text_append(text, " in %s of those %s cases", units_count((double)cases->count).text,
                    units_count((double)of).text);
    else if (of == 1 && !c->by_memory)
        text_append(text, ", at %s",
                    units_time(ranking_time(c, case_row(c, cases->key)).median).text);
    text_append(text, ".");
    if (strategy && strategy->change.text)
        text_append(text, " %s.", strategy->change.text);
}

void say_lower_bound(char **text, const struct sweep *sweep, const struct result_case *only)
{
    struct group_by best = {0};
    const struct row *lower_bound = NULL;
    size_t won = 0;
    FOR_EACH (c, only ? only : sweep->cases, only ? 1 : sweep->count) {
        const struct row *winner = winning_lower_bound(sweep, c);
        if (!winner)
            continue;
        lower_bound = winner;
        won++;
        const struct row *allocator = best_allocator(sweep, c);
        if (allocator)
            group_by_add(&best, (size_t)(c - sweep->cases), "%s", allocator->name);
    }
    group_by_close(&best);
    group_by_rank(&best);
    if (lower_bound)
        text_append(text, " `%s` only shows the lowest possible cost: no library offers it.",
                    lower_bound->name);
    if (best.count)
        append_best(text, sweep, best.groups, won);
    else if (lower_bound)
        text_append(text, " No ready-made allocator ran: add `pool` to the strategies, or "
                          "`--plugin cub` to the command.");
    group_by_free(&best);
}
