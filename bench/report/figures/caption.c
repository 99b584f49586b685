#include "report/figures/caption.h"

#include "analysis/memory.h"
#include "analysis/ranking.h"
#include "base/memory.h"
#include "base/text.h"
#include "report/prose/phrase.h"

#include <stdlib.h>

/* What the panels' rows hold of the series that they are ranked on. */
struct survey {
    size_t fewest_rounds, most_rounds;
    size_t bounded, unbounded;
    struct names drawn, absent, failed;
    struct group_by reasons; /* of those absent, each for its first case */
};

static void survey_drawn(struct survey *survey, const struct result_case *c)
{
    FOR_EACH (row, c->rows, c->row_count) {
        const struct series *series = row_series(row, c->rank_by);
        if (!series)
            continue;
        names_add(&survey->drawn, row->name);
        survey->fewest_rounds = size_min(survey->fewest_rounds, series->round_count);
        survey->most_rounds = size_max(survey->most_rounds, series->round_count);
        ++*(isnan(series->us.low) ? &survey->unbounded : &survey->bounded);
    }
}

static void survey_absent(struct survey *survey, const struct result_case *c)
{
    FOR_EACH (row, c->rows, c->row_count) {
        const size_t known = survey->absent.count;
        if (names_find(survey->drawn, row->name) < survey->drawn.count)
            continue;
        if (row->status == ROW_FAILED ||
            (row->reason && strstr(row->reason, MEMORY_RAN_OUT) == row->reason))
            names_add(&survey->failed, row->name);
        if (names_add(&survey->absent, row->name) < known)
            continue;
        if (row->reason)
            group_by_add(&survey->reasons, known, "%s%s",
                         row->status == ROW_FAILED ? "failed: " : "", row->reason);
        else
            group_by_add(&survey->reasons, known, "no %s time", c->rank_by);
    }
}

static struct survey survey_of(const struct sweep *sweep, struct panels panels)
{
    struct survey survey = {.fewest_rounds = SIZE_MAX};
    for (int pass = 0; pass < 2; pass++)
        FOR_EACH (panel, panels.groups, panels.count)
            for (size_t i = 0; i < panel->count; i++)
                (pass ? survey_absent : survey_drawn)(&survey, &sweep->cases[panel->items[i]]);
    group_by_close(&survey.reasons);
    return survey;
}

static void survey_free(struct survey *survey)
{
    free(survey->drawn.items);
    free(survey->absent.items);
    free(survey->failed.items);
    group_by_free(&survey->reasons);
}

char *caption_failed(const struct subject *subject, struct panels panels)
{
    struct survey survey = survey_of(subject->sweep, panels);
    char *text = text_copy("");
    for (size_t i = 0; i < survey.failed.count; i++)
        text_append(&text, "%s%s",
                    i ? ", " : "Could not finish: ", subject_name(subject, survey.failed.items[i]));
    survey_free(&survey);
    return text;
}

void caption_error_bars(char **key, const struct sweep *sweep, struct panels panels)
{
    struct survey survey = survey_of(sweep, panels);
    if (survey.bounded)
        text_append(key, " Error bars are 95%% confidence intervals of the median%s.",
                    survey.unbounded ? "; a strategy with under six rounds has none" : "");
    else
        text_append(key, " There are no error bars, because they need at least six rounds.");
    survey_free(&survey);
}

static void append_reasons(char **text, const struct subject *subject, const struct survey *survey)
{
    for (size_t i = 0; i < survey->reasons.count; i++) {
        const struct group *same = &survey->reasons.groups[i];
        text_append(text, i ? "; " : " Not measured: ");
        for (size_t j = 0; j < same->count; j++)
            text_append(text, "%s%s", phrase_joint(j, same->count),
                        subject_name(subject, survey->absent.items[same->items[j]]));
        text_append(text, " (%s)%s", same->key, i + 1 == survey->reasons.count ? "." : "");
    }
}

char *caption_of(const struct subject *subject, struct panels panels, const char *what,
                 const char *key)
{
    struct survey survey = survey_of(subject->sweep, panels);
    const char *title = subject->title ? subject->title : subject->sweep->cases->benchmark;
    char *settings = phrase_settings(subject->sweep, false);
    char *text = text_format("%s: %s", title, what);
    if (*settings)
        text_append(&text, " (%s)", settings);
    text_append(&text, ". %s%s", subject->device, subject->software);
    if (survey.most_rounds) {
        text_append(&text, "; ");
        if (survey.fewest_rounds < survey.most_rounds)
            text_append(&text, "%zu to ", survey.fewest_rounds);
        text_append(&text, "%s", units_count_of(survey.most_rounds, "round").text);
    }
    text_append(&text, ". %s", key);
    if (panels.count < panels.total)
        text_append(&text, " Shown here: %zu of %s panels.", panels.count,
                    units_count((double)panels.total).text);
    append_reasons(&text, subject, &survey);
    free(settings);
    survey_free(&survey);
    return text;
}
