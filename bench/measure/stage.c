#include "measure/stage.h"

#include "base/clock.h"

#include <math.h>

/* A stage ends once it has a few samples and has lasted a while, or else when its time is up.
 * Rounds differ more than the samples within one, so many short rounds beat a few long ones. */
struct stage_length {
    size_t few_samples;
    double a_while_us, most_us;
};
static const struct stage_length ranked_stage = {5, 1000, 12000}, other_stage = {3, 300, 3000};

/* The rest of a trial's room is for the iterations that audits add. */
enum { STAGE_MOST_SAMPLES = 51 };
_Static_assert(STAGE_MOST_SAMPLES + AUDIT_MOST_EXTRA_USES <= TRIAL_MAX_SAMPLES, "no room");

/* New inputs leave the caches as no warm iteration finds them, so the last iteration counts only
 * where an iteration is too long for that to matter. */
bool stage_gives_time(const struct trial *t)
{
    return t->stage == STAGE_WARM || (t->stage == STAGE_LAST && t->samples[METRIC_TIME].count == 0);
}

bool stage_is_checked(const struct trial *t)
{
    return t->kind != TRIAL_CEILING &&
           (t->stage == STAGE_FIRST || t->stage == STAGE_LAST || t->audit.current == AUDIT_WHOLE);
}

enum stage stage_ranked(const struct trial *t)
{
    return t->arena->ranks_by_events ? STAGE_EVENTS : STAGE_WARM;
}

/* Poisoning the outputs before an audit, and checking them after it, both flush the CPU's caches,
 * which a program's loop would not do. Two slow samples among five would raise the median, so they
 * are left out wherever the stage has the time for others. */
static bool is_left_out(const struct trial *t)
{
    const bool flushed = t->audit.current == AUDIT_WHOLE || t->audit.previous == AUDIT_WHOLE;
    return flushed && t->stage == stage_ranked(t) && !t->arena->hurried &&
           t->last_use_us * (double)ranked_stage.few_samples < ranked_stage.most_us;
}

bool stage_keeps_sample(const struct trial *t)
{
    return !t->outlasted && !is_left_out(t);
}

/* An audit that fell on an iteration that is left out could never fall on the sample after it. */
bool stage_may_audit(const struct trial *t)
{
    return t->stage == stage_ranked(t) && !is_left_out(t);
}

static size_t sample_count(const struct trial *t)
{
    return t->samples[t->stage == STAGE_EVENTS ? METRIC_EVENT : METRIC_TIME].count;
}

double stage_progress(const struct trial *t, size_t more_uses)
{
    const double count = (double)(sample_count(t) + more_uses);
    const double spent_us = clock_us() - t->stage_began_us + (double)more_uses * t->last_use_us;
    const struct stage_length *length = t->stage == stage_ranked(t) ? &ranked_stage : &other_stage;
    const double enough = fmin(count / (double)length->few_samples, spent_us / length->a_while_us);
    const double limit = fmax(count / STAGE_MOST_SAMPLES, spent_us / length->most_us);
    return t->arena->hurried ? count : fmax(enough, limit);
}

static bool stage_is_over(const struct trial *t)
{
    return sample_count(t) > 0 && stage_progress(t, 0) >= 1 &&
           !audit_wants_more(&t->audit, t->stage == stage_ranked(t));
}

static enum stage first_timed_stage(const struct trial *t)
{
    if (t->kind == TRIAL_PILOT)
        return STAGE_TEARDOWN;
    if (t->kind == TRIAL_BRIEF)
        return stage_ranked(t);
    return t->kind == TRIAL_CENSUS ? STAGE_LAST : STAGE_EVENTS;
}

enum stage stage_next(const struct trial *t)
{
    /* A first iteration can be repeated only by another trial. */
    if (t->outlasted)
        return t->stage == STAGE_FIRST ? STAGE_TEARDOWN : t->stage;
    if ((t->stage == STAGE_EVENTS || t->stage == STAGE_WARM) && !stage_is_over(t))
        return t->stage;
    switch (t->stage) {
    case STAGE_SETUP:
        return STAGE_FIRST;
    case STAGE_FIRST:
        return t->arena->neighbour && t->audit.watches_streams ? STAGE_WATCHED
                                                               : first_timed_stage(t);
    case STAGE_WATCHED:
        return audit_wants_more(&t->audit, false) ? STAGE_WATCHED : first_timed_stage(t);
    case STAGE_EVENTS:
        if (t->kind == TRIAL_BRIEF)
            return STAGE_TEARDOWN;
        return t->last_use_us < ranked_stage.most_us ? STAGE_WARM : STAGE_LAST;
    case STAGE_WARM:
        return t->kind == TRIAL_TIMED ? STAGE_LAST : STAGE_TEARDOWN;
    default:
        return STAGE_TEARDOWN;
    }
}
