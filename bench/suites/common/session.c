#include "suites/common/session.h"

#include "plan/keyword.h"
#include "plan/plan.h"
#include "plan/value.h"

bool session_accept(const struct session *session, const char *function, cudaError_t status)
{
    if (session->job.failure)
        return trial_fail(session->t, "`%s` of %s failed: %s", function, session->plugged->file,
                          session->job.failure);
    return status == cudaSuccess ||
           trial_fail(session->t, "`%s` of %s returned: %s (%s)", function, session->plugged->file,
                      cudaGetErrorString(status), cudaGetErrorName(status));
}

static cudaError_t close_session(void *resource)
{
    const struct session *session = resource;
    const cudaError_t status = session->close(session->state);
    session_accept(session, "close", status);
    return status;
}

static void describe_params(struct trial *t, struct gpubench_case *job)
{
    const struct param *params = trial_params(t);
    const struct value *values = trial_values(t);
    struct gpubench_param *given = trial_memory(t, keyword_count(KEYWORDS(params)), sizeof *given);
    for (size_t i = 0; params[i].name; i++) {
        if (!param_applies(params, values, i))
            continue;
        char *text = plan_value_text(&params[i], &values[i]);
        trial_defer(t, trial_free, text);
        given[job->param_count++] = (struct gpubench_param){params[i].name, text};
    }
    job->params = given;
}

struct session *session_open(struct trial *t, const struct plugged *plugged,
                             struct gpubench_case job,
                             cudaError_t (*open)(void **, struct gpubench_case *),
                             cudaError_t (*close)(void *))
{
    if (trial_device(t)->emulated && plugged->holds_runtime) {
        trial_skip(t, "it has the CUDA runtime linked in, which needs a real GPU");
        return NULL;
    }
    struct session *session = trial_memory(t, 1, sizeof *session);
    *session = (struct session){job, t, plugged, .close = close};
    session->job.size = sizeof job;
    session->job.device = trial_device(t)->index;
    session->job.stream = trial_stream(t);
    describe_params(t, &session->job);

    trial_watch_streams(t);
    trial_restart_setup(t);
    const cudaError_t status = open ? open(&session->state, &session->job) : cudaSuccess;
    if (status == cudaSuccess && close)
        trial_defer(t, close_session, session);
    if (session->job.declined) {
        trial_skip(t, "%s", session->job.declined);
        return NULL;
    }
    return session_accept(session, "open", status) ? session : NULL;
}
