#include "suites/custom/task.h"

#include "base/memory.h"
#include "base/text.h"
#include "plan/keyword.h"
#include "suites/common/session.h"
#include "suites/custom/lookups.h"

struct custom_job {
    struct session *session; /* of the current trial */
    bool has_run;
    bool passes_stale_results; /* some task's check does */

    const struct param *params;
    uint32_t unread; /* a bit for each of those that no task has asked for */
};

static bool prepare(struct trial *t, const struct value *values, uint64_t seed)
{
    (void)values, (void)seed;
    struct custom_job *job = trial_job(t);
    job->params = trial_params(t);
    job->unread = UINT32_MAX;
    return true;
}

static void start_phase(struct gpubench_case *job, const char *name)
{
    const struct session *session = session_of(job);
    const char *const *declared = session->plugged->task.phases;
    bool known = !name;
    for (size_t i = 0; !known && i < GPUBENCH_MOST_PHASES && declared[i]; i++)
        known = text_equal(declared[i], name);
    if (!known)
        trial_fail(session->t, "the task starts the phase \"%s\", which is not in its `phases`",
                   name);
    else
        trial_phase(session->t,
                    name ? keyword_index(KEYWORDS(trial_phases(session->t)), name) : PHASE_NONE);
}

bool custom_run_task(struct trial *t)
{
    struct custom_job *job = trial_job(t);
    const struct plugged *plugged = trial_strategy(t)->plugged;
    const struct gpubench_task *task = &plugged->task;
    const struct gpubench_case told = {.from = GPUBENCH_DEVICE,
                                       .to = GPUBENCH_DEVICE,
                                       .note_lookup = lookups_note,
                                       .lookups = lookups_open(t)};
    struct session *session = job->session =
        session_open(t, plugged, told, task->open, task->close);
    job->has_run = false;
    while (session && trial_next(t)) {
        session->job.start_phase = start_phase;
        const cudaError_t status = task->run(session->state, trial_stream(t));
        session->job.start_phase = NULL;
        job->has_run = true;
        if (!session_accept(session, "run", status))
            return false;
    }
    if (!lookups_check(t, told.lookups, &job->unread) || !session)
        return false;
    if (session->job.bytes)
        trial_count(t, CUSTOM_BYTES, (double)session->job.bytes);
    return true;
}

/* For a check that is expected to fail. */
static bool passes(struct session *session)
{
    const bool passed = session->plugged->task.check(session->state) == cudaSuccess;
    session->job.failure = NULL;
    cudaGetLastError();
    return passed;
}

/* A check that passes without a run would also pass a build whose kernels have been deleted, and
 * the gate would call that faster. */
static bool reset(struct trial *t, uint64_t seed)
{
    const struct custom_job *job = trial_job(t);
    struct session *session = job->session;
    const struct gpubench_task *task = &session->plugged->task;
    if (task->reset && !session_accept(session, "reset", task->reset(session->state, seed)))
        return false;
    CHECK(cudaDeviceSynchronize());
    if ((task->reset || !job->has_run) && passes(session))
        return trial_fail(t, "`check` passes %s, so it does not prove that the work was done; %s",
                          job->has_run ? "right after `reset`" : "before the first run",
                          task->reset
                              ? "`reset` must overwrite the results"
                              : "`open` must clear the results, and `check` must test them");
    CHECK(cudaDeviceSynchronize());
    return true;
}

static bool check(struct trial *t)
{
    struct custom_job *job = trial_job(t);
    struct session *session = job->session;
    const struct gpubench_task *task = &session->plugged->task;
    if (!session_accept(session, "check", task->check(session->state)))
        return false;
    if (!task->reset && !job->passes_stale_results)
        job->passes_stale_results = passes(session);
    CHECK(cudaDeviceSynchronize());
    return true;
}

/* The case has a size if all its tasks agree on one. */
static void summarize(const void *data, struct result_case *c)
{
    const struct custom_job *job = data;
    bool first = true;
    FOR_EACH (row, c->rows, c->row_count) {
        if (row->status != ROW_OK)
            continue;
        const double bytes = fmax(row_counter(row, COUNTER_BYTES), 0);
        c->bytes = first || bytes == c->bytes ? bytes : 0;
        first = false;
    }
    for (size_t i = 0; job->params[i].name; i++)
        if (job->unread >> i & 1)
            case_add_note(c, "no task asks for the parameter \"%s\"", job->params[i].name);
    if (job->passes_stale_results)
        case_add_note(c, "a task without `reset` is checked less strictly: if later runs did "
                         "nothing, the first run's results would still pass");
}

const struct workload custom_workload = {
    .job_bytes = sizeof(struct custom_job),
    .prepare = prepare,
    .reset = reset,
    .check = check,
    .summarize = summarize,
};
