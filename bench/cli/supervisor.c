#include "cli/supervisor.h"

#include "base/child.h"
#include "base/clock.h"
#include "base/json.h"
#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/worker.h"
#include "measure/blank_case.h"
#include "measure/interrupt.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>

/* An interrupted worker has this long to finish its iteration and release what it holds. */
static const double grace_us = 1e6;

/* The default limit leaves room for a trial of the longest iterations that a pilot run lets
 * through. */
static const double max_times_in_limit = 10;

/* This process looks at the worker ten times a second. After a gap this long it was held up itself,
 * by a suspended job or a reader that paused, and the time limit starts anew. */
static const double held_up_us = 0.5e6;

struct supervisor {
    const struct plan *plan;
    const struct run_settings *settings;
    const struct supervisor_listener *listener;
    struct worker_position *position;
    cJSON *environment;
    size_t finished; /* cases */
    char **failures; /* of the next case, as in struct harness; null if there is none */
    enum exit_code code;
    struct error *error;

    /* Of the current worker. */
    bool started;       /* it has opened the device */
    int last_message;   /* one after which it does no more, or 0 */
    struct error cause; /* the text of that message, or how the process ended */
};

static const struct plan_case *next_case(const struct supervisor *s)
{
    return &s->plan->cases[s->finished];
}

static bool is_measuring(const struct supervisor *s)
{
    return s->started && s->finished < s->plan->case_count;
}

static void report_progress(const struct supervisor *s)
{
    if (is_measuring(s) && s->listener->on_progress)
        s->listener->on_progress(s->listener->context, s->position->rounds);
}

static void forget_failures(struct supervisor *s)
{
    for (size_t i = 0; s->failures && i <= next_case(s)->strategies.count; i++)
        free(s->failures[i]);
    free(s->failures);
    s->failures = NULL;
}

static void finish_case(struct supervisor *s, struct result_case *c, bool sound)
{
    forget_failures(s);
    s->finished++;
    s->position->rounds = 0;
    if (!sound)
        s->code = EXIT_STRATEGY_FAILED;
    s->listener->on_case(s->listener->context, c, sound);
}

/* False if it is damaged. */
static bool take_message(struct supervisor *s, char *message)
{
    char *text = message + 1;
    if (*message == WORKER_ENVIRONMENT) {
        cJSON *environment = json_parse(text, strlen(text), &s->cause);
        if (!environment)
            return false;
        cJSON_Delete(s->environment);
        s->environment = environment;
        s->started = true;
        s->listener->on_environment(s->listener->context, environment);
    } else if (*message == WORKER_CASE || *message == WORKER_FAILED_CASE) {
        struct result_case c;
        if (s->finished == s->plan->case_count || !case_from_text(&c, text, &s->cause))
            return false;
        finish_case(s, &c, *message == WORKER_CASE);
    } else if (*message) {
        s->last_message = (unsigned char)*message;
        error_set(&s->cause, "%s", text);
    }
    return true;
}

static double time_limit_us(const struct supervisor *s)
{
    if (s->settings->timeout_us > 0)
        return s->settings->timeout_us;
    const struct plan_case *planned =
        &s->plan->cases[size_min(s->finished, s->plan->case_count - 1)];
    return fmax(RUN_LEAST_TIMEOUT_US,
                max_times_in_limit * planned->benchmark->stopping.max_time_us);
}

/* Follows the worker to its end. False, with the cause, unless it exited with 0. */
static bool follow(struct supervisor *s, struct child *child)
{
    double kill_at_us = INFINITY, looked_us = clock_us();
    for (enum child_event event; (event = child_wait(child)) != CHILD_ENDED;) {
        if (event == CHILD_SENT) {
            if (!take_message(s, child->received)) {
                error_locate(&s->cause, "the worker process sent damaged results");
                break;
            }
            if (s->last_message)
                break;
            s->position->since_us = clock_us();
            child_resume(child);
        }
        report_progress(s);
        if (interrupt_signal() && isinf(kill_at_us)) {
            kill(child->pid, interrupt_signal());
            kill_at_us = clock_us() + grace_us;
        }

        const double now_us = clock_us();
        if (now_us - looked_us > held_up_us)
            s->position->since_us = now_us;
        looked_us = now_us;

        /* A short limit is meant for trials, not for starting CUDA or for shutting it down. */
        const double limit_us = fmax(time_limit_us(s), is_measuring(s) ? 0 : RUN_LEAST_TIMEOUT_US);
        if (now_us > fmin(kill_at_us, s->position->since_us + limit_us)) {
            error_set(&s->cause, "timed out after %s; --timeout sets the limit",
                      units_time(limit_us).text);
            break;
        }
    }
    const bool stopped = *s->cause.text;
    struct error how;
    const bool clean = child_end(child, &how);
    if (!stopped)
        error_set(&s->cause, "the worker process %s", how.text);
    return clean && !stopped;
}

/* No row is to blame, so all that have not failed yet fail together. */
static void fail_case(struct supervisor *s)
{
    struct result_case c;
    error_locate(&s->cause, "outside any trial");
    blank_case_make(&c, next_case(s));
    c.verdict.speedup = ESTIMATE_UNKNOWN;
    for (size_t i = 0; i < c.row_count; i++)
        row_reject(&c.rows[i], ROW_FAILED,
                   s->failures && s->failures[i] ? s->failures[i] : s->cause.text);
    finish_case(s, &c, false);
}

static void blame(struct supervisor *s)
{
    const size_t row = s->position->row, rows = next_case(s)->strategies.count + 1;
    if (row >= rows || (s->failures && s->failures[row])) {
        fail_case(s);
        return;
    }
    if (!s->failures)
        s->failures = memory_new(rows, sizeof *s->failures);
    s->failures[row] = text_copy(s->cause.text);
}

static void give_up(struct supervisor *s)
{
    *s->error = s->cause;
    if (s->last_message == WORKER_NO_PLUGIN && !s->environment)
        s->code = EXIT_BAD_INPUT;
    else
        s->code = s->last_message == WORKER_NO_GPU && !s->environment ? EXIT_NO_GPU
                                                                      : EXIT_STRATEGY_FAILED;
}

static struct worker_job next_job(struct supervisor *s, void (*send)(void *, const char *),
                                  void *context)
{
    s->started = false;
    s->last_message = 0;
    s->cause = (struct error){0};
    *s->position = (struct worker_position){WORKER_NO_ROW, 0, clock_us()};
    return (struct worker_job){.plan = s->plan,
                               .settings = s->settings,
                               .first_case = s->finished,
                               .failures = (const char *const *)s->failures,
                               .environment = s->environment,
                               .position = s->position,
                               .send = send,
                               .context = context};
}

static void send_to_parent(void *child, const char *message)
{
    child_send(child, message);
}

/* False if no other worker is to follow it. */
static bool run_worker(struct supervisor *s)
{
    struct child child;
    const struct worker_job job = next_job(s, send_to_parent, &child);
    if (!child_start(&child, &s->cause)) {
        give_up(s);
        return false;
    }
    if (child.pid == 0) {
        worker_measure(&job);
        exit(EXIT_SUCCESS);
    }

    const bool clean = follow(s, &child), done = s->finished == s->plan->case_count;

    /* nvidia-smi shows the worker's id, so that is the process that a user may have signalled. */
    if (s->position->signal && !interrupt_signal())
        raise(s->position->signal);
    if (interrupt_signal() || (done && (clean || s->last_message == WORKER_LOST)))
        return false;
    if (done)
        error_locate(&s->cause, "after the last case");
    if (done || !s->started) {
        give_up(s);
        return false;
    }
    if (s->last_message != WORKER_LOST)
        blame(s);
    return s->finished < s->plan->case_count;
}

static void send_directly(void *context, const char *message)
{
    struct supervisor *s = context;
    char *copy = text_copy(message);
    take_message(s, copy);
    free(copy);
    report_progress(s);
}

static void work_alone(struct supervisor *s)
{
    const struct worker_job job = next_job(s, send_directly, s);
    worker_measure(&job);
    if (!s->started)
        give_up(s);
}

enum exit_code supervisor_run(const struct plan *plan, const struct run_settings *settings,
                              const struct supervisor_listener *listener, struct error *error)
{
    void *shared = mmap(NULL, sizeof(struct worker_position), PROT_READ | PROT_WRITE,
                        MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    struct supervisor s = {plan, settings, listener,
                           memory_require(shared == MAP_FAILED ? NULL : shared), .error = error};
    *error = (struct error){0};
    if (settings->no_worker)
        work_alone(&s);
    else
        while (run_worker(&s))
            continue;
    forget_failures(&s);
    cJSON_Delete(s.environment);
    munmap(shared, sizeof(struct worker_position));
    return s.code;
}
