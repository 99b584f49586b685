#include "report/prose/say.h"

#include "analysis/findings.h"
#include "base/memory.h"
#include "base/text.h"
#include "report/prose/phrase.h"

#include <stdlib.h>

enum { NAMED_PLACES = 3 };

/* Says where a crossover was seen, given all the lines that have it. */
static void append_places(char **text, const struct sweep *sweep, const struct crossovers *found,
                          const struct group *same)
{
    const size_t axis = found->items[same->items[0]].axis;
    const size_t named = same->count > NAMED_PLACES ? NAMED_PLACES - 1 : same->count;
    for (size_t i = 0; sweep->axis_count > 1 && i < named; i++) {
        const struct result_case *c = &sweep->cases[found->items[same->items[i]].after];
        char *place = phrase_place(sweep, c, axis, NO_AXIS);
        text_append(text, "%s%s", i ? "; " : " (", place);
        free(place);
    }
    if (named < same->count)
        text_append(text, "; and %s more", units_count((double)(same->count - named)).text);
    text_append(text, sweep->axis_count > 1 ? ")." : ".");
}

/* Those that pass the baseline in one and the same bracket make one clause. */
static void add_clauses(struct group_by *clauses, const struct sweep *sweep,
                        const struct crossovers *found, bool leads_only)
{
    struct group_by brackets = {0};
    for (size_t i = 0; i < found->count; i++) {
        const struct crossover *x = &found->items[i];
        if (x->takes_lead || !leads_only)
            group_by_add(&brackets, i, "%zu %zu %d %s", x->before, x->after, x->takes_lead,
                         x->loser);
    }
    group_by_close(&brackets);
    FOR_EACH (same, brackets.groups, brackets.count) {
        const struct crossover *first = &found->items[same->items[0]];
        char *winners = NULL, *bracket = phrase_bracket(sweep, first);
        for (size_t i = 0; i < same->count; i++)
            text_append(&winners, "%s`%s`", phrase_joint(i, same->count),
                        found->items[same->items[i]].winner);
        const char *ending = same->count > 1 ? "" : "s";
        if (first->takes_lead && sweep->strategies.count > 2)
            group_by_add(clauses, same->items[0], "%s take%s the lead from `%s` %s", winners,
                         ending, first->loser, bracket);
        else
            group_by_add(clauses, same->items[0], "%s overtake%s `%s` %s", winners, ending,
                         first->loser, bracket);
        free(winners);
        free(bracket);
    }
    group_by_close(clauses);
    group_by_free(&brackets);
}

void say_crossovers(struct sentences *sentences, const struct sweep *sweep, bool leads_only,
                    size_t limit)
{
    const struct crossovers found = crossovers_find(sweep);
    struct group_by clauses = {0};
    add_clauses(&clauses, sweep, &found, leads_only);
    for (size_t i = 0; i < size_min(clauses.count, limit); i++) {
        char *text = text_copy(clauses.groups[i].key);
        append_places(&text, sweep, &found, &clauses.groups[i]);
        sentences_add(sentences, TONE_PLAIN, text);
    }
    if (!leads_only)
        say_rest(sentences, clauses.count, limit, "crossovers");
    group_by_free(&clauses);
    free(found.items);
}

static double uses_to_repay(const struct sweep *sweep, const struct result_case *c)
{
    return findings_break_even(c, sweep_winner(sweep, c, USE_REPEATED),
                               findings_single_use(sweep, c));
}

void say_break_even(struct sentences *sentences, const struct sweep *sweep)
{
    struct group_by debtors = {0};
    for (size_t i = 0; sweep->count > 1 && i < sweep->count; i++)
        if (!isnan(uses_to_repay(sweep, &sweep->cases[i])))
            group_by_add(&debtors, i, "%s", sweep->cases[i].verdict.repeated.names[0]);
    group_by_close(&debtors);
    for (size_t i = 0; i < debtors.count; i++) {
        const struct group *debtor = &debtors.groups[i];
        double least = INFINITY, most = 0;
        for (size_t j = 0; j < debtor->count; j++) {
            const double uses = uses_to_repay(sweep, &sweep->cases[debtor->items[j]]);
            least = fmin(least, uses);
            most = fmax(most, uses);
        }
        char *where = say_where(sweep, debtor, " in every case");
        char *text = text_format(
            "If the job runs only once, `%s` loses%s; it wins back its set-up time after ",
            debtor->key, where);
        if (most > least)
            text_append(&text, "%s to ", units_count(least).text);
        text_append(&text, "%s.", phrase_iterations(most).text);
        sentences_add(sentences, TONE_PLAIN, text);
        free(where);
    }
    group_by_free(&debtors);
}
