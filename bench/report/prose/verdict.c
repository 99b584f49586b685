#include "report/prose/say.h"

#include "analysis/findings.h"
#include "analysis/ranking.h"
#include "base/memory.h"
#include "base/text.h"
#include "report/prose/phrase.h"

#include <stdlib.h>

static void append_winners(char **text, struct winners winners)
{
    char *names = phrase_winners(winners);
    text_append(text, "%s", names);
    free(names);
}

/* What a verdict opens with: nothing, or "On kernel time, ". */
static char *opening(const struct result_case *c)
{
    return text_equal(c->rank_by, "time") ? text_copy("") : text_format("On %s time, ", c->rank_by);
}

/* What follows a ratio that the two medians would not give. */
static const char *pairing(const struct result_case *c, const struct row *row,
                           const struct row *other)
{
    return phrase_needs_pairing(c, row, other) ? " (compared round by round)" : "";
}

static void append_margin(char **text, const struct result_case *c, const struct row *winner,
                          const struct row *other)
{
    const struct estimate speedup = verdict_speedup(c, winner, other, USE_REPEATED);
    if (isnan(speedup.median))
        return;
    const bool baseline = other == case_ranked_row(c, c->verdict.baseline);
    text_append(text, ", %s as fast as %s`%s`%s", phrase_factor(speedup.median).text,
                baseline ? "" : "the runner-up ", other->name, pairing(c, winner, other));
    if (!isnan(speedup.low))
        text_append(text, " (95%% CI %s to %s)", units_number(speedup.low).text,
                    units_number(speedup.high).text);
}

/* The strategy that the winner is compared with: the baseline, or the runner-up if the baseline
 * wins alone. A tie with the baseline is the whole finding. */
static const struct row *rival_of(const struct result_case *c, struct ranking ranking)
{
    const struct winners winners = c->verdict.repeated;
    const struct row *rival = case_ranked_row(c, c->verdict.baseline);
    if (rival && winners.count > 1 && winners_include(winners, rival->name))
        return NULL;
    return rival && !winners_include(winners, rival->name) ? rival : ranking_runner_up(c, ranking);
}

static void append_single_use(char **text, const struct sweep *sweep, const struct result_case *c,
                              const struct row *winner)
{
    const struct row *once = findings_single_use(sweep, c);
    if (!once)
        return;
    text_append(text, " If the job runs only once, ");
    append_winners(text, c->verdict.once);
    const double uses = findings_break_even(c, winner, once);
    if (!isnan(uses))
        text_append(text, "; `%s` wins back its set-up time after %s", winner->name,
                    phrase_iterations(uses).text);
    text_append(text, ".");
}

static char *why_no_verdict(const struct sweep *sweep, size_t ran, size_t ranked)
{
    if (!ran)
        return text_copy("No strategy ran, so there is nothing to compare.");
    if (!sweep->judged)
        return text_copy("No verdict: this run only checks that the strategies work.");
    if (sweep->cases->by_memory)
        return text_copy("No verdict: memory use could not be measured. Another process may be "
                         "allocating on this GPU.");
    if (!ranked)
        return text_format("No verdict: no strategy has a measured %s time.",
                           sweep->cases->rank_by);
    return text_copy("No verdict: it takes at least six rounds to name a winner.");
}

static size_t count_ran(const struct result_case *c)
{
    size_t ran = 0;
    FOR_EACH (row, c->rows, c->row_count)
        ran += row->status == ROW_OK;
    return ran;
}

/* Others may have run, and lack the phase that the case is ranked on. */
static char *only(const struct result_case *c, const struct row *alone)
{
    return count_ran(c) > 1
               ? text_format("Only `%s` has a measured %s time", alone->name, c->rank_by)
               : text_format("Only `%s` ran", alone->name);
}

static char *contest(const struct sweep *sweep, const struct result_case *c,
                     const struct row *winner)
{
    const struct ranking ranking = ranking_of(sweep, c);
    const struct row *rival = rival_of(c, ranking);
    char *text = opening(c);
    append_winners(&text, c->verdict.repeated);
    if (rival)
        append_margin(&text, c, winner, rival);
    free(ranking.rows);
    return text;
}

static char *verdict_on_time(const struct sweep *sweep, const struct result_case *c)
{
    const struct row *alone = sweep_unopposed(sweep, c);
    const struct row *best = alone ? alone : sweep_winner(sweep, c, USE_REPEATED);
    if (!best)
        return why_no_verdict(sweep, count_ran(c), case_ranked_count(c));

    char *text = alone ? only(c, alone) : contest(sweep, c, best);
    const double share = ranking_share_of_ceiling(c, best);
    if (!isnan(share))
        text_append(&text, ", at %s of the ceiling%s", phrase_share(share).text,
                    pairing(c, best, c->ceiling));
    text_append(&text, ".");
    append_single_use(&text, sweep, c, best);
    say_side_effects(&text, sweep, c);
    say_memory(&text, sweep, c);
    return text;
}

static char *verdict_on_memory(const struct sweep *sweep, const struct result_case *c)
{
    char *text = NULL;
    say_memory(&text, sweep, c);
    if (!text)
        return why_no_verdict(sweep, count_ran(c), case_ranked_count(c));
    struct winners fastest = verdict_fastest(c);
    if (fastest.count && case_ranked_count(c) > 1) {
        text_append(&text, " On speed, ");
        append_winners(&text, fastest);
        text_append(&text, ".");
    }
    winners_free(&fastest);
    return text;
}

/* What ends a verdict, or with null a summary. */
static char *concluded(char *text, const struct sweep *sweep, const struct result_case *only)
{
    say_out_of_memory(&text, sweep, only);
    say_lower_bound(&text, sweep, only);
    say_calls(&text, sweep, only);
    return text;
}

char *say_verdict(const struct sweep *sweep, const struct result_case *c)
{
    return concluded(c->by_memory ? verdict_on_memory(sweep, c) : verdict_on_time(sweep, c), sweep,
                     c);
}

static void append_largest_gain(char **text, const struct sweep *sweep)
{
    const struct result_case *best = NULL;
    FOR_EACH (c, sweep->cases, sweep->count)
        if (sweep_winner(sweep, c, USE_REPEATED) && c->verdict.baseline &&
            !winners_include(c->verdict.repeated, c->verdict.baseline) &&
            c->verdict.speedup.median > (best ? best->verdict.speedup.median : 1))
            best = c;
    if (!best)
        return;
    char *place = phrase_place(sweep, best, NO_AXIS, NO_AXIS);
    const char *winner = best->verdict.repeated.names[0], *baseline = best->verdict.baseline;
    text_append(text, " The largest speed-up over `%s` is %s%s, by `%s` at %s.", baseline,
                phrase_factor(best->verdict.speedup.median).text,
                pairing(best, case_row(best, winner), case_row(best, baseline)), winner, place);
    free(place);
}

/* When there are ties, the safe choice may be a strategy that seldom wins outright. */
static void append_unbeaten(char **text, const struct sweep *sweep)
{
    struct names unbeaten = {0};
    for (size_t i = 0; i < sweep->strategies.count; i++) {
        size_t won = 0;
        while (won < sweep->count &&
               winners_include(sweep->cases[won].verdict.repeated, sweep->strategies.items[i]))
            won++;
        if (won == sweep->count)
            names_add(&unbeaten, sweep->strategies.items[i]);
    }
    char *names = phrase_names(unbeaten.items, unbeaten.count);
    if (unbeaten.count)
        text_append(text, " %s %s never beaten.", names, unbeaten.count > 1 ? "are" : "is");
    free(names);
    free(unbeaten.items);
}

/* Whether, in every case, all that ran tie. */
static bool nothing_is_beaten(const struct sweep *sweep)
{
    FOR_EACH (c, sweep->cases, sweep->count)
        if (c->verdict.repeated.count < case_ranked_count(c))
            return false;
    return true;
}

static void append_shares(char **text, const struct sweep *sweep, const struct group_by *outright,
                          size_t ties)
{
    const struct label all = units_count((double)sweep->count);
    if (ties == sweep->count) {
        if (nothing_is_beaten(sweep))
            text_append(text, "%s case is a tie.", **text ? "every" : "Every");
        else
            text_append(text, "%s case has a sole winner.", **text ? "no" : "No");
        return;
    }
    if (outright->count && outright->groups->count == sweep->count) {
        text_append(text, "`%s` wins every case.", outright->groups->key);
        return;
    }
    for (size_t i = 0; i < outright->count; i++) {
        const struct group *won = &outright->groups[i];
        const struct label count = units_count((double)won->count);
        if (i)
            text_append(text, "%s`%s` %s", phrase_joint(i, outright->count), won->key, count.text);
        else
            text_append(text, "`%s` wins %s of %s cases", won->key, count.text, all.text);
    }
    if (ties && outright->count)
        text_append(text, "; %s", units_count((double)ties).text);
    else if (ties)
        text_append(text, "%s of %s cases", units_count((double)ties).text, all.text);
    text_append(text, "%s%s.",
                ties > 1 ? " are ties"
                : ties   ? " is a tie"
                         : "",
                ties ? " for first place" : "");
}

/* Null if no case has a winner. */
static char *contests(const struct sweep *sweep)
{
    struct group_by outright = {0};
    size_t ties = 0;
    for (size_t i = 0; i < sweep->count; i++) {
        const struct winners winners = sweep_winners(sweep, &sweep->cases[i], USE_REPEATED);
        ties += winners.count > 1;
        if (winners.count == 1)
            group_by_add(&outright, i, "%s", winners.names[0]);
    }
    if (!ties && !outright.count)
        return NULL;
    group_by_close(&outright);
    group_by_rank(&outright);

    char *text = opening(sweep->cases);
    append_shares(&text, sweep, &outright, ties);
    if (ties)
        append_unbeaten(&text, sweep);
    append_largest_gain(&text, sweep);
    group_by_free(&outright);
    return text;
}

static void append_unopposed(char **text, const struct sweep *sweep)
{
    struct group_by clauses = {0};
    for (size_t i = 0; i < sweep->count; i++) {
        const struct row *alone = sweep_unopposed(sweep, &sweep->cases[i]);
        char *clause = alone ? only(&sweep->cases[i], alone) : NULL;
        if (clause)
            group_by_add(&clauses, i, "%s", clause);
        free(clause);
    }
    group_by_close(&clauses);
    FOR_EACH (clause, clauses.groups, clauses.count) {
        char *where = say_where(sweep, clause, "");
        text_append(text, "%s%s%s.", *text ? " " : "", clause->key, where);
        free(where);
    }
    group_by_free(&clauses);
}

char *say_summary(const struct sweep *sweep)
{
    if (sweep->count == 1)
        return say_verdict(sweep, sweep->cases);

    char *text = sweep->cases->by_memory ? NULL : contests(sweep);
    append_unopposed(&text, sweep);
    if (text)
        say_side_effects(&text, sweep, NULL);
    if (text || sweep->cases->by_memory)
        say_memory(&text, sweep, NULL);
    size_t ranked = 0;
    FOR_EACH (c, sweep->cases, sweep->count)
        ranked += case_ranked_count(c);
    return concluded(text ? text : why_no_verdict(sweep, sweep->strategies.count, ranked), sweep,
                     NULL);
}
