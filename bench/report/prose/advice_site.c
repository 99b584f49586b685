#include "report/prose/advice_site.h"

#include "analysis/ranking.h"
#include "base/memory.h"
#include "base/text.h"
#include "report/prose/phrase.h"
#include "report/prose/remedies.h"

#include <stdlib.h>

/* A saving below this fraction of the trace is not worth a change. */
static const double least_share = 0.01;

/* A change that is more work must save this much more to be named first. */
static const double worth_more_work = 1.1;

/* For a trace that has only the GPU's side, and so does not say what the host waited for. */
static const double doubt_without_calls = 0.35;

struct subject {
    const struct result_case *c;
    const struct row *baseline;
    const struct traced *traced;
    struct situation situation;
    struct site_cost cost;
    double scale; /* from the benchmark's burst to all of the site's calls */
};

struct choice {
    struct remedy remedy;
    const struct row *row;
    struct estimate saving;
};

double advice_length_us(const struct traced *traced)
{
    return traced_us(traced,
                     traced->figures[TRACED_PLAIN_LENGTH] ? TRACED_PLAIN_LENGTH : TRACED_LENGTH);
}

static double figure(const struct subject *s, size_t key)
{
    return (double)s->traced->figures[key];
}

static struct site_cost cost_of(const struct traced *t)
{
    const double gpu_us = traced_us(t, TRACED_TIME), idle_us = traced_us(t, TRACED_IDLE);
    if (!t->figures[TRACED_OWN])
        return (struct site_cost){gpu_us + idle_us, gpu_us, traced_us(t, TRACED_EXPOSED) + idle_us,
                                  .doubt = doubt_without_calls};
    return (struct site_cost){traced_us(t, TRACED_OWN),
                              gpu_us,
                              traced_us(t, TRACED_GAIN),
                              traced_us(t, TRACED_GAIN_AS_ONE),
                              traced_us(t, TRACED_GAIN_ASYNC),
                              traced_us(t, TRACED_GAIN_ASYNC_MOST),
                              (double)t->figures[TRACED_DOUBT] / SHARE_WHOLE};
}

static double time_us(const struct subject *s, const struct row *row)
{
    return ranking_time(s->c, row).median * s->scale;
}

static struct subject subject_of(const struct result_case *c, const struct row *baseline,
                                 const struct traced *traced)
{
    struct subject s = {c, baseline, traced, .cost = cost_of(traced)};
    const double calls = figure(&s, TRACED_CALLS), bytes = figure(&s, TRACED_BYTES);
    s.scale = bytes > 0 && c->bytes > 0 ? bytes / c->bytes : fmax(figure(&s, TRACED_BURSTS), 1);
    s.situation = (struct situation){c,
                                     baseline->name,
                                     (enum pattern)traced->figures[TRACED_PATTERN],
                                     (enum language)traced->figures[TRACED_LANGUAGE],
                                     calls > 0 ? bytes / calls : NAN,
                                     calls > 0 ? calls / fmax(figure(&s, TRACED_BURSTS), 1) : NAN,
                                     traced->figures[TRACED_HOST_ASSUMED]};
    return s;
}

double advice_step_share(const struct traced *traced)
{
    const double share =
        (traced_us(traced, TRACED_STEP_EXPOSED) + traced_us(traced, TRACED_STEP_IDLE)) /
        (traced_us(traced, TRACED_EXPOSED) + traced_us(traced, TRACED_IDLE));
    return share > 0 && share <= 1 ? share : 0;
}

char *advice_say_saving(struct estimate us, double step_share, double length_us)
{
    const double part = step_share > 0 ? step_share : 1;
    char *text = text_format("saves about %s%s (%s to %s)", units_time(part * us.median).text,
                             step_share > 0 ? " per step" : "", units_time(part * us.low).text,
                             units_time(part * us.high).text);
    if (length_us > 0)
        text_append(&text, ", %s of the run", phrase_share(us.median / length_us).text);
    return text;
}

struct estimate advice_within_run(struct estimate us, const struct traced *traced)
{
    const double plain_us = advice_length_us(traced);
    if (!(plain_us > 0))
        return us;
    const double recorded_us = fmax(traced_us(traced, TRACED_LENGTH), plain_us);
    return (struct estimate){fmin(us.median, plain_us), fmin(us.low, plain_us),
                             fmin(us.high, recorded_us)};
}

/* False if the remedy was not measured. */
static bool weigh(const struct subject *s, struct choice *choice)
{
    const struct remedy remedy = choice->remedy;
    const double now_us = time_us(s, s->baseline);
    /* Without a strategy, only the first burst is left. */
    double changed_us = now_us / fmax(figure(s, TRACED_BURSTS), 1);
    if (remedy.strategy) {
        choice->row = case_ranked_row(s->c, remedy.strategy);
        if (!choice->row || !(time_us(s, choice->row) > 0))
            return false;
        /* Not waiting gains time even where the copies take as long. */
        const bool wins = verdict_beats(s->c, choice->row, s->baseline, USE_REPEATED);
        if (!wins && (remedy.effect != EFFECT_ASYNC || !text_equal(s->c->suite, "copy")))
            return true;
        changed_us = wins ? time_us(s, choice->row) : fmax(now_us, time_us(s, choice->row));
    }
    choice->saving =
        advice_within_run(saving_of(s->cost, remedy.effect, now_us, changed_us), s->traced);
    return true;
}

static char *say_saving(const struct subject *s, struct estimate us)
{
    char *text = advice_say_saving(us, advice_step_share(s->traced), advice_length_us(s->traced));
    if (s->traced->figures[TRACED_WITH_OTHERS])
        text_append(
            &text,
            ", but only if the other call sites are changed too, because they hide this cost");
    return text;
}

static void say_measured(char **text, const struct subject *s, const struct choice *choice)
{
    if (!choice->row)
        text_append(text, "On this GPU, a typical burst of these calls takes %s.",
                    units_time(ranking_time(s->c, s->baseline).median).text);
    else
        text_append(text,
                    "Measured with `%s`: a typical burst of these calls takes %s, against %s with "
                    "`%s`, which is what the program does now.",
                    choice->row->name, units_time(ranking_time(s->c, choice->row).median).text,
                    units_time(ranking_time(s->c, s->baseline).median).text, s->baseline->name);
}

static char *say_no_change(const struct subject *s, size_t offered, size_t measured, double most_us)
{
    if (offered == 0)
        return text_copy("no advice, since gpubench knows no change for this kind of call.");
    if (measured == 0)
        return text_copy("no advice, since none of the alternatives ran.");
    if (most_us > 0)
        return text_format("change nothing. The best alternative saves %s, under %g%% of the run.",
                           units_time(most_us).text, 100 * least_share);
    return text_format(
        "change nothing. No alternative beats `%s`, which is what the program does now.",
        s->baseline->name);
}

static void choose(struct advice_item *item, const struct subject *s)
{
    size_t count, measured = 0;
    struct remedy *remedies = remedies_for(&s->situation, &count);
    struct choice best = {0}, second = {0};
    FOR_EACH (remedy, remedies, count) {
        struct choice choice = {*remedy};
        measured += weigh(s, &choice);
        if (choice.saving.median > worth_more_work * best.saving.median) {
            second = best;
            best = choice;
        } else if (choice.saving.median > second.saving.median) {
            second = choice;
        }
    }
    free(remedies);
    const double least_us = least_share * advice_length_us(s->traced);
    if (!(best.saving.median > least_us)) {
        item->text = say_no_change(s, count, measured, best.saving.median);
        return;
    }
    item->saving = best.saving;
    item->tone = TONE_PLAIN;
    item->text = say_saving(s, best.saving);
    text_append(&item->text, ". %s. ", best.remedy.text);
    say_measured(&item->text, s, &best);
    /* Two ways to stop waiting gain the same, unless one also copies faster. */
    const bool adds_nothing =
        second.remedy.effect == EFFECT_ASYNC && best.remedy.effect == EFFECT_ASYNC &&
        text_equal(s->c->suite, "copy") && second.saving.median < 1.02 * best.saving.median;
    if (second.saving.median > fmax(least_us, best.saving.median / 2) && !adds_nothing) {
        char *saving = say_saving(s, second.saving);
        text_append(&item->text, " Alternatively: %s. That %s.", second.remedy.text, saving);
        free(saving);
    }
}

static void say_unexplained(struct advice_item *item, const struct subject *s)
{
    const double bytes = figure(s, TRACED_BYTES), now_us = time_us(s, s->baseline);
    if (!saving_is_unexplained(s->cost, now_us) ||
        s->cost.gpu_us < least_share * advice_length_us(s->traced) || bytes == 0)
        return;
    item->tone = TONE_WARNING;
    text_append(
        &item->text, " The copies ran at %s GB/s in the trace; here the same calls reach %s GB/s",
        units_number(bytes / s->cost.gpu_us / 1e3).text, units_number(bytes / now_us / 1e3).text);
    if (time_us(s, s->c->ceiling) > 0)
        text_append(&item->text, ", and one plain copy %s",
                    units_number(bytes / time_us(s, s->c->ceiling) / 1e3).text);
    text_append(&item->text, ". The way of copying does not explain that: look for a slower GPU or "
                             "PCIe link, other PCIe traffic, or host memory on another NUMA node.");
}

/* Adds one direction's migrations to the text, and returns what explicit copies would take. */
static double say_migrations(char **text, const struct subject *s, size_t calls_key,
                             size_t bytes_key, size_t time_key, const char *phase)
{
    const double bytes = figure(s, bytes_key), us = traced_us(s->traced, time_key);
    const double explicit_us = row_median(s->baseline, phase) * bytes /
                               (case_param(s->c, "width")->number * sizeof(float));
    if (bytes > 0 && us > 0)
        text_append(text, " %s moved %s to the %s in %s, at %s GB/s; explicit copies take %s here.",
                    units_count_of((size_t)figure(s, calls_key), "migration").text,
                    units_bytes(bytes).text, bytes_key == TRACED_BYTES ? "GPU" : "host",
                    units_time(us).text, units_number(bytes / us / 1e3).text,
                    units_time(explicit_us).text);
    return explicit_us;
}

/* The trace has timed the migrations, so only the explicit copies need to have run here. */
static void advise_managed(struct advice_item *item, const struct result_case *c)
{
    const struct situation situation = {c, "managed", PATTERN_MIGRATIONS,
                                        (enum language)item->traced.figures[TRACED_LANGUAGE]};
    size_t count;
    struct remedy *remedy = remedies_for(&situation, &count);
    const struct subject s = {c, count ? case_ranked_row(c, remedy->strategy) : NULL,
                              &item->traced};
    const struct setting *width = case_param(c, "width");
    if (!width ||
        !(width->number * row_median(s.baseline, "upload") * row_median(s.baseline, "download") >
          0)) {
        item->text = text_copy("no advice, since `explicit-pinned` did not run.");
        free(remedy);
        return;
    }
    char *facts = text_copy("");
    double explicit_us =
        say_migrations(&facts, &s, TRACED_CALLS, TRACED_BYTES, TRACED_TIME, "upload");
    explicit_us += say_migrations(&facts, &s, TRACED_BACK_CALLS, TRACED_BACK_BYTES,
                                  TRACED_BACK_TIME, "download");
    const double us = traced_us(s.traced, TRACED_TIME) + traced_us(s.traced, TRACED_BACK_TIME);
    const struct estimate saving = advice_within_run(
        saving_of((struct site_cost){.doubt = doubt_without_calls}, EFFECT_FASTER, us, explicit_us),
        s.traced);
    if (saving.median > least_share * advice_length_us(s.traced)) {
        item->saving = saving;
        item->text = say_saving(&s, saving);
        text_append(&item->text, ". %s.", remedy->text);
    } else {
        item->text =
            text_format("explicit copies would save under %g%% of the run in transfer time.",
                        100 * least_share);
    }
    item->tone = TONE_PLAIN;
    text_append(&item->text,
                "%s The trace does not record the time spent handling page faults, so the real "
                "saving may be larger.",
                facts);
    free(facts);
    free(remedy);
}

static const char *obstacle(const struct result *result, const struct result_case *c, size_t count)
{
    if (!result_is_judged(result))
        return "an emulated or smoke run has no verdicts";
    if (count > 1)
        return "the benchmark is a sweep, and the trace describes only one case";
    if (!text_equal(c->rank_by, "time"))
        return "the benchmark is not ranked by `time`";
    return c->verdict.repeated.count ? NULL : "the benchmark has no verdict";
}

/* A budget keeps the first copies. If those are small and the bulk follows, they scale up to far
 * more than the trace took, and their speed-ups are not the bulk's. */
static bool is_poor_sample(const struct subject *s)
{
    return s->scale > 2 * fmax(figure(s, TRACED_BURSTS), 1) && s->cost.own_us > 0 &&
           time_us(s, s->baseline) > 4 * s->cost.own_us;
}

void advise_site(struct advice_item *item, const struct result *result, const struct result_case *c,
                 size_t count, const char *baseline_name)
{
    const struct row *baseline = case_ranked_row(c, baseline_name);
    const bool migrates = item->traced.figures[TRACED_PATTERN] == PATTERN_MIGRATIONS;
    const char *why = obstacle(result, c, count);
    if (!why && !migrates && !(ranking_time(c, baseline).median > 0))
        why = "the baseline, which stands for what the program does now, did not run";
    item->tone = TONE_FAINT;
    if (why) {
        item->text = text_format("no advice, since %s.", why);
    } else if (migrates) {
        advise_managed(item, c);
    } else {
        const struct subject s = subject_of(c, baseline, &item->traced);
        if (is_poor_sample(&s)) {
            item->tone = TONE_WARNING;
            item->text = text_format(
                "no advice, since the benchmark holds only %s of the trace's %s, in copies far "
                "slower than the rest. Import with a larger `--budget`, or a later `--from`.",
                units_bytes(c->bytes).text, units_bytes(figure(&s, TRACED_BYTES)).text);
            return;
        }
        choose(item, &s);
        say_unexplained(item, &s);
    }
}
