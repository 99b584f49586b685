#include "report/prose/say.h"

#include "base/json.h"
#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"
#include "report/prose/phrase.h"

#include <stdlib.h>

char *say_where(const struct sweep *sweep, const struct group *cases, const char *everywhere)
{
    const struct label all = units_count((double)sweep->count);
    if (cases->count == sweep->count)
        return text_copy(everywhere);
    if (cases->count > 1 || !sweep->axis_count)
        return text_format(" in %s of %s cases", units_count((double)cases->count).text, all.text);
    char *place = phrase_place(sweep, &sweep->cases[cases->items[0]], NO_AXIS, NO_AXIS);
    char *text = text_format(" at %s", place);
    free(place);
    return text;
}

void say_rest(struct sentences *sentences, size_t count, size_t limit, const char *what)
{
    if (count > limit)
        sentences_add(sentences, TONE_FAINT,
                      text_format("Other %s: %s. To list them all: gpubench show --full RESULT",
                                  what, units_count((double)(count - limit)).text));
}

/* What ends a sentence whose last part is someone else's. */
static const char *full_stop(const char *text)
{
    return *text && text[strlen(text) - 1] == '.' ? "" : ".";
}

void say_notes(struct sentences *sentences, const struct sweep *sweep, size_t limit)
{
    struct group_by notes = {0};
    for (size_t i = 0; i < sweep->count; i++)
        if (sweep->cases[i].verdict.note)
            group_by_add(&notes, i, "%s", sweep->cases[i].verdict.note);
    group_by_close(&notes);
    for (size_t i = 0; i < size_min(notes.count, limit); i++) {
        const struct group *note = &notes.groups[i];
        char *where = say_where(sweep, note, "");
        sentences_add(sentences, TONE_WARNING,
                      text_format("Note%s: %s%s", where, note->key, full_stop(note->key)));
        free(where);
    }
    say_rest(sentences, notes.count, limit, "notes");
    group_by_free(&notes);
}

/* The cases in which the strategy has that status, by reason. */
static void add_reasons(struct group_by *clauses, const struct sweep *sweep, enum row_status status,
                        struct names strategies, size_t strategy)
{
    struct group_by reasons = {0};
    for (size_t i = 0; i < sweep->count; i++) {
        const struct row *row = case_row(&sweep->cases[i], strategies.items[strategy]);
        if (row && row->status == status)
            group_by_add(&reasons, i, "%s", row->reason ? row->reason : "no reason given");
    }
    group_by_close(&reasons);
    for (size_t i = 0; i < reasons.count; i++) {
        const struct group *reason = &reasons.groups[i];
        char *where = say_where(sweep, reason, "");
        if (status == ROW_FAILED)
            group_by_add(clauses, strategy, " failed%s: %s%s", where, reason->key,
                         full_stop(reason->key));
        else
            group_by_add(clauses, strategy, "%s (%s)", where, reason->key);
        free(where);
    }
    group_by_free(&reasons);
}

static void say_status(struct sentences *sentences, const struct sweep *sweep,
                       enum row_status status, size_t limit)
{
    struct names strategies = {0};
    FOR_EACH (c, sweep->cases, sweep->count)
        for (size_t i = 0; i < c->row_count; i++)
            if (c->rows[i].status == status)
                names_add(&strategies, c->rows[i].name);

    if (!strategies.count)
        return;

    struct group_by clauses = {0};
    for (size_t i = 0; i < strategies.count; i++)
        add_reasons(&clauses, sweep, status, strategies, i);
    group_by_close(&clauses);
    /* Each failure gets a sentence. Skips are routine, and share one. */
    char *skips = NULL;
    for (size_t i = 0; i < size_min(clauses.count, limit); i++) {
        char *names = phrase_group(strategies, &clauses.groups[i]);
        if (status == ROW_FAILED)
            sentences_add(sentences, TONE_BAD, text_format("%s%s", names, clauses.groups[i].key));
        else
            text_append(&skips, "%s%s%s", i ? "; " : "", names, clauses.groups[i].key);
        free(names);
    }
    if (skips)
        sentences_add(sentences, TONE_FAINT, text_format("Skipped: %s.", skips));
    free(skips);
    say_rest(sentences, clauses.count, limit,
             status == ROW_FAILED ? "failures" : "reasons to skip");
    group_by_free(&clauses);
    free(strategies.items);
}

void say_omissions(struct sentences *sentences, const struct sweep *sweep, size_t limit)
{
    say_status(sentences, sweep, ROW_FAILED, limit);
    say_status(sentences, sweep, ROW_SKIPPED, limit);
}

const char *say_disclaimer(const struct result *result)
{
    if (result_flag(result, "emulated"))
        return "Emulated run: it only checks that the strategies work. Its times say nothing about "
               "a real GPU.";
    if (result_flag(result, "smoke"))
        return "Smoke run: it only checks that the strategies work. Its times cannot be compared.";
    return NULL;
}

static void say_throttling(struct sentences *sentences, const struct result *result)
{
    char *causes = NULL;
    const cJSON *cause;
    cJSON_ArrayForEach (cause, json_member(result->environment, "throttling"))
        if (cJSON_IsString(cause))
            text_append(&causes, "%s%s", causes ? ", " : "", cause->valuestring);
    if (causes)
        sentences_add(sentences, TONE_WARNING,
                      text_format("The GPU was throttled during the run: %s.", causes));
    free(causes);
}

struct examples {
    size_t count;
    const char *first;
};

static void add_example(struct examples *examples, const char *id)
{
    if (examples->count++ == 0)
        examples->first = id;
}

static void append_example(char **text, struct examples examples)
{
    text_append(text, " (%s%s).", examples.count > 1 ? "such as " : "", examples.first);
}

/* A win is decided by ratios within rounds, so it is valid however far the times themselves
 * scatter. */
static void say_precision(struct sentences *sentences, const struct result *result)
{
    struct examples imprecise = {0}, open = {0};
    FOR_EACH (c, result->cases, result->case_count) {
        if (!c->verdict.baseline || c->verdict.precise)
            continue;
        add_example(&imprecise, c->id);
        if (c->verdict.repeated.count != 1)
            add_example(&open, c->id);
    }
    if (!imprecise.count)
        return;
    char *text = text_format("The requested `precision` was not reached in %s of %s cases",
                             units_count((double)imprecise.count).text,
                             units_count((double)result->case_count).text);
    if (open.count) {
        text_append(&text,
                    ". The winners that are named are still valid, but a larger `max_time` or more "
                    "`rounds` may find a winner in %s of them",
                    units_count((double)open.count).text);
        append_example(&text, open);
    } else {
        append_example(&text, imprecise);
        text_append(&text, " The verdicts are still valid; only the times are less precise.");
    }
    sentences_add(sentences, TONE_WARNING, text);
}

static void say_rows(struct sentences *sentences, const struct result *result)
{
    size_t failed = 0, unchecked = 0;
    FOR_EACH (c, result->cases, result->case_count) {
        for (size_t i = 0; i < c->row_count; i++) {
            failed += c->rows[i].status == ROW_FAILED;
            unchecked += c->rows[i].status == ROW_OK && !c->rows[i].verified;
        }
    }
    if (failed)
        sentences_add(sentences, TONE_BAD,
                      text_format("%s failed.", units_count_of(failed, "row").text));
    if (unchecked)
        sentences_add(sentences, TONE_WARNING,
                      text_format("The output of %s was not checked.",
                                  units_count_of(unchecked, "row").text));
}

void say_warnings(struct sentences *sentences, const struct result *result)
{
    const double others = result_number(result, "other_processes");
    if (!result->complete)
        sentences_add(sentences, TONE_WARNING,
                      text_copy("The run is incomplete: it ended before its last case."));
    say_rows(sentences, result);
    if (say_disclaimer(result))
        return;
    say_throttling(sentences, result);
    if (others > 0)
        sentences_add(
            sentences, TONE_WARNING,
            text_format("%s other process%s had the GPU open, which may have slowed the run.",
                        units_count(others).text, others > 1 ? "es" : ""));
    say_precision(sentences, result);
}
