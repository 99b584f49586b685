#include "report/prose/changes.h"

#include "analysis/memory.h"
#include "base/text.h"
#include "compare/thresholds.h"
#include "report/prose/phrase.h"

#include <stdlib.h>

/* One row in the first run and in the later one. */
struct match {
    const struct result_case *c; /* as it is turned */
    const struct row *before, *after;
    const struct result_case *before_case, *after_case; /* as they were run; either may be null */
    const struct row_change *found; /* null for a ceiling, and where there is no ratio */
};

struct matches {
    struct match *items;
    size_t count;
};

static struct matches matches_of(const struct overlay *overlay, size_t label,
                                 const struct two_runs *changes)
{
    struct matches matches = {0};
    FOR_EACH (benchmark, overlay->benchmarks, overlay->count) {
        const struct result_case *const *origins = benchmark->origins;
        FOR_EACH (c, benchmark->turned.cases, benchmark->turned.case_count) {
            matches.items = memory_extend(matches.items, matches.count, sizeof *matches.items);
            matches.items[matches.count++] = (struct match){
                c,
                c->rows,
                &c->rows[label],
                origins[0],
                origins[label],
                overlay_has_ratio(&c->rows[label]) ? two_runs_row(changes, c->id) : NULL};
            origins += overlay->labels.count;
        }
    }
    return matches;
}

/* As the results name it, whatever the figures do. */
static const char *strategy_of(const struct match *match)
{
    const struct result_case *c = match->before_case ? match->before_case : match->after_case;
    return c ? match->c->id + strlen(c->id) + 1 : "";
}

static double size_of_change(const struct match *match)
{
    return fabs(log(overlay_ratio(match->after).median));
}

static void append_counts(char **text, const size_t counts[TIME_CHANGES], size_t total)
{
    char *same = text_format("within %g%%", 100 * DEFAULT_THRESHOLD);
    size_t kinds = 0, said = 0;
    FOR_EACH (count, counts, TIME_CHANGES)
        kinds += *count > 0;
    text_append(text, "Of %s, ", units_count_of(total, "row").text);
    for (enum time_change change = 0; change < TIME_CHANGES; change++)
        if (counts[change])
            text_append(text, "%s%s %s %s", phrase_joint(said++, kinds),
                        units_count((double)counts[change]).text,
                        counts[change] == 1 ? "is" : "are",
                        change == TIME_SAME ? same : time_change_names[change]);
    free(same);
}

char *changes_summary(const struct overlay *overlay, size_t label, const struct two_runs *changes)
{
    const struct matches matches = matches_of(overlay, label, changes);
    size_t counts[TIME_CHANGES] = {0}, total = 0, off_the_device = 0;
    double logs = 0;
    FOR_EACH (match, matches.items, matches.count) {
        const struct row_change *found = match->found;
        if (!found)
            continue;
        counts[found->change]++;
        total++;
        off_the_device += found->change <= TIME_FASTER && found->bound != BOUND_DEVICE;
        logs += log(overlay_ratio(match->after).median);
    }
    free(matches.items);
    if (!total)
        return text_copy("No row has a time in both runs.");
    char *text = NULL;
    append_counts(&text, counts, total);
    text_append(&text, ". The geometric mean of their times is %s that of %s.",
                phrase_factor(exp(logs / (double)total)).text, overlay->labels.items[0]);
    if (counts[TIME_UNDECIDED])
        text_append(&text,
                    " Undecided means that the times differ, but noise or a busy machine could "
                    "explain it. The confidence intervals cover only the noise within each run.");
    if (off_the_device)
        text_append(&text,
                    " Of those that changed, %zu wait%s for the host or for PCIe. A shared host "
                    "can slow such a row for a whole run, so repeat the runs to be sure.",
                    off_the_device, off_the_device == 1 ? "s" : "");
    return text;
}

struct label changes_ratio(struct estimate ratio)
{
    struct label label = phrase_factor(ratio.median);
    const size_t length = strlen(label.text);
    if (!isnan(ratio.low))
        snprintf(label.text + length, sizeof label.text - length, " (%.12s to %.12s)",
                 units_number(ratio.low).text, units_number(ratio.high).text);
    return label;
}

/* What there is to say of the row, or null. */
typedef char *remark(const struct match *match);

static char *of_time(const struct match *match, enum time_change change)
{
    if (!match->found || match->found->change != change)
        return NULL;
    return text_format("%s, from %s to %s: %s.", time_change_names[change],
                       units_time(row_median(match->before, match->c->rank_by)).text,
                       units_time(row_median(match->after, match->c->rank_by)).text,
                       changes_ratio(overlay_ratio(match->after)).text);
}

static char *of_slowdown(const struct match *match)
{
    return of_time(match, TIME_SLOWER);
}

static char *of_speedup(const struct match *match)
{
    return of_time(match, TIME_FASTER);
}

/* A row that is within its noise is only counted. */
static char *of_doubt(const struct match *match)
{
    char *text = match->found && match->found->doubt ? of_time(match, TIME_UNDECIDED) : NULL;
    if (text)
        text_append(&text, " %s.", match->found->doubt);
    return text;
}

static char *of_memory(const struct match *match)
{
    const double before = row_counter(match->before, COUNTER_RESERVED);
    const double after = row_counter(match->after, COUNTER_RESERVED);
    if (!(fabs(after - before) > fmax(DEFAULT_THRESHOLD * before, MEMORY_GRANULE_BYTES)))
        return NULL;
    return text_format("reserves %s instead of %s.", units_bytes(after).text,
                       units_bytes(before).text);
}

static char *of_status(const struct match *match)
{
    const bool ran_before = match->before->status == ROW_OK;
    if (ran_before == (match->after->status == ROW_OK))
        return NULL;
    const struct row *absent = ran_before ? match->after : match->before;
    return text_format("%s in %s (%s).", absent->status == ROW_FAILED ? "failed" : "not measured",
                       absent->name, absent->reason ? absent->reason : "no reason is recorded");
}

/* Said with the row of the new winner, where it did not so much as tie before. */
static char *of_winner(const struct match *match)
{
    if (!match->before_case || !match->after_case)
        return NULL;
    const struct winners before = match->before_case->verdict.repeated;
    const struct winners after = match->after_case->verdict.repeated;
    bool is_new = before.count && after.count && text_equal(after.names[0], strategy_of(match));
    FOR_EACH (name, after.names, after.count)
        is_new = is_new && !winners_include(before, *name);
    if (!is_new)
        return NULL;
    char *losers = phrase_names((const char *const *)before.names, before.count);
    char *text = text_format("wins its case in place of %s.", losers);
    free(losers);
    return text;
}

static int largest_first(const void *a, const void *b)
{
    const struct match *x = a, *y = b;
    const double first = fmax(size_of_change(x), 0), second = fmax(size_of_change(y), 0);
    return first != second ? (first < second) - (first > second) : strverscmp(x->c->id, y->c->id);
}

/* A strategy has one sentence for each benchmark, on its first row that there is a remark on. */
static void say_kind(struct sentences *sentences, struct matches matches, remark *say,
                     const char *what, size_t limit)
{
    struct group_by strategies = {0};
    for (size_t i = 0; i < matches.count; i++) {
        char *text = say(&matches.items[i]);
        if (text)
            group_by_add(&strategies, i, "%s/%s", matches.items[i].c->benchmark,
                         strategy_of(&matches.items[i]));
        free(text);
    }
    group_by_close(&strategies);
    size_t unsaid = 0;
    FOR_EACH (rows, strategies.groups, strategies.count) {
        if ((size_t)(rows - strategies.groups) >= limit) {
            unsaid += rows->count;
            continue;
        }
        const struct match *first = &matches.items[rows->items[0]];
        char *text = say(first);
        if (rows->count > 1)
            text_append(&text, " Likewise in %s of this benchmark.",
                        units_count_of(rows->count - 1, "more case").text);
        sentences_add(sentences, TONE_PLAIN, text)->subject = text_copy(first->c->id);
    }
    if (unsaid)
        sentences_add(sentences, TONE_FAINT,
                      text_format("Other %s: %s.", what, units_count((double)unsaid).text));
    group_by_free(&strategies);
}

void changes_say(struct sentences *sentences, const struct overlay *overlay, size_t label,
                 const struct two_runs *changes, size_t limit)
{
    const struct matches matches = matches_of(overlay, label, changes);
    if (!matches.items)
        return;
    qsort(matches.items, matches.count, sizeof *matches.items, largest_first);
    say_kind(sentences, matches, of_slowdown, "slower rows", limit);
    say_kind(sentences, matches, of_speedup, "faster rows", limit);
    say_kind(sentences, matches, of_doubt, "undecided rows that moved beyond their noise", limit);
    say_kind(sentences, matches, of_memory, "changes in memory", limit);
    say_kind(sentences, matches, of_winner, "new winners", limit);
    say_kind(sentences, matches, of_status, "rows that only one of the two ran", limit);
    free(matches.items);
}
