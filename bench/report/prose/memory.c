/* The verdict on memory. */
#include "report/prose/say.h"

#include "analysis/memory.h"
#include "base/text.h"
#include "report/prose/phrase.h"

#include <stdlib.h>

static const char *space_after(const char *text)
{
    return text && *text ? " " : "";
}

/* The strategy that those with the least memory are compared with: the fastest, or else the
 * baseline, or else the next. */
static const struct row *rival_of(const struct result_case *c, struct winners leanest)
{
    const char *const wanted[] = {c->verdict.repeated.count ? c->verdict.repeated.names[0] : NULL,
                                  c->verdict.baseline};
    FOR_EACH (name, wanted, COUNT_OF(wanted))
        if (!isnan(memory_reserved(case_row(c, *name))) && !winners_include(leanest, *name))
            return case_row(c, *name);
    const struct row *next = NULL;
    FOR_EACH (row, c->rows, c->row_count)
        if (!isnan(memory_reserved(row)) && !winners_include(leanest, row->name) &&
            !(memory_reserved(next) <= memory_reserved(row)))
            next = row;
    return next;
}

static void append_case(char **text, const struct result_case *c)
{
    struct winners leanest = memory_leanest(c);
    const struct row *rival = rival_of(c, leanest);
    if (rival || (c->by_memory && leanest.count)) {
        char *names = phrase_winners(leanest);
        text_append(text, "%sOn memory, %s, reserving %s", space_after(*text), names,
                    units_bytes(memory_reserved(case_row(c, leanest.names[0]))).text);
        if (rival)
            text_append(text, " against %s for `%s`", units_bytes(memory_reserved(rival)).text,
                        rival->name);
        text_append(text, ".");
        free(names);
    }
    winners_free(&leanest);
}

static void append_largest_saving(char **text, const struct sweep *sweep)
{
    const struct result_case *best = NULL;
    double most = MEMORY_GRANULE_BYTES;
    FOR_EACH (c, sweep->cases, sweep->count) {
        const double saved =
            memory_reserved(case_row(c, c->verdict.baseline)) - memory_reserved(memory_winner(c));
        best = saved > most ? c : best;
        most = fmax(most, saved);
    }
    if (!best)
        return;
    char *place = phrase_place(sweep, best, NO_AXIS, NO_AXIS);
    text_append(text, " The largest saving over `%s` is %s of %s, by `%s` at %s.",
                best->verdict.baseline, units_bytes(most).text,
                units_bytes(memory_reserved(case_row(best, best->verdict.baseline))).text,
                memory_winner(best)->name, place);
    free(place);
}

/* Those that are among the leanest most often. */
static void append_sweep(char **text, const struct sweep *sweep)
{
    struct group_by wins = {0};
    bool differ = false;
    for (size_t i = 0; i < sweep->count; i++) {
        struct winners leanest = memory_leanest(&sweep->cases[i]);
        FOR_EACH (name, leanest.names, leanest.count)
            group_by_add(&wins, i, "%s", *name);
        winners_free(&leanest);
        differ |= memory_winner(&sweep->cases[i]) != NULL;
    }
    group_by_close(&wins);
    group_by_rank(&wins);
    struct names best = {0};
    FOR_EACH (won, wins.groups, wins.count)
        if (won->count == wins.groups->count)
            names_add(&best, won->key);

    if (best.count && (differ || sweep->cases->by_memory)) {
        const bool always = wins.groups->count == sweep->count;
        char *names = phrase_names(best.items, best.count);
        text_append(text, "%sOn memory, %s %s least in ", space_after(*text), names,
                    best.count == 1 ? "reserves"
                    : always        ? "reserve"
                                    : "each reserve");
        if (always)
            text_append(text, "every case.");
        else
            text_append(text, "%s of %s cases.", units_count((double)wins.groups->count).text,
                        units_count((double)sweep->count).text);
        append_largest_saving(text, sweep);
        free(names);
    }
    free(best.items);
    group_by_free(&wins);
}

void say_memory(char **text, const struct sweep *sweep, const struct result_case *only)
{
    if (sweep->judged && only)
        append_case(text, only);
    else if (sweep->judged)
        append_sweep(text, sweep);
}

void say_out_of_memory(char **text, const struct sweep *sweep, const struct result_case *only)
{
    struct group_by clauses = {0};
    FOR_EACH (c, only ? only : sweep->cases, only ? 1 : sweep->count) {
        struct names out = {0};
        FOR_EACH (row, c->rows, c->row_count)
            if (row->status == ROW_SKIPPED && memory_ran_out(row->reason))
                names_add(&out, row->name);
        char *names = phrase_names(out.items, out.count);
        if (out.count)
            group_by_add(&clauses, (size_t)(c - sweep->cases), "%s run%s out of memory", names,
                         out.count > 1 ? "" : "s");
        free(names);
        free(out.items);
    }
    group_by_close(&clauses);
    FOR_EACH (clause, clauses.groups, clauses.count) {
        char *where = only ? text_copy("") : say_where(sweep, clause, "");
        text_append(text, "%s%s%s.", space_after(*text), clause->key, where);
        free(where);
    }
    group_by_free(&clauses);
}
