#include "plugin/adapters.h"

#include "plan/keyword.h"
#include "plan/plan.h"
#include "plan/value.h"
#include "plugin/crash.h"
#include "plugin/library.h"
#include "suites/alloc/loop.h"
#include "suites/alloc/room.h"
#include "suites/alloc/streams.h"
#include "suites/copy/job.h"

/* A strategy that is open. */
struct session {
    const struct plugged *plugged;
    struct gpubench_case job;
    void *state;
    cudaError_t (*close)(void *state);
};

static bool succeeded(struct trial *t, const char *function, cudaError_t status)
{
    return status == cudaSuccess ||
           trial_fail(t, "`%s` of %s returned: %s (%s)", function,
                      trial_strategy(t)->plugged->library->given, cudaGetErrorString(status),
                      cudaGetErrorName(status));
}

static cudaError_t end_blame(void *unused)
{
    (void)unused;
    crash_blame(NULL, NULL);
    return cudaSuccess;
}

static cudaError_t close_session(void *resource)
{
    const struct session *session = resource;
    return session->close(session->state);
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

/* `job` has what its suite knows. Null if the strategy declines or fails. */
static struct session *open_session(struct trial *t, struct gpubench_case job,
                                    cudaError_t (*open)(void **, struct gpubench_case *),
                                    cudaError_t (*close)(void *))
{
    const struct strategy *strategy = trial_strategy(t);
    const struct library *library = strategy->plugged->library;
    if (trial_device(t)->emulated && library->object.holds_runtime) {
        trial_skip(t, "it has the CUDA runtime linked in, which needs a real GPU");
        return NULL;
    }
    struct session *session = trial_memory(t, 1, sizeof *session);
    *session = (struct session){strategy->plugged, job, .close = close};
    session->job.size = sizeof job;
    session->job.device = trial_device(t)->index;
    session->job.stream = trial_stream(t);
    describe_params(t, &session->job);

    crash_blame(library->given, strategy->name);
    trial_defer(t, end_blame, NULL);
    trial_watch_streams(t);
    trial_restart_setup(t);
    const cudaError_t status = open ? open(&session->state, &session->job) : cudaSuccess;
    if (status == cudaSuccess && close)
        trial_defer(t, close_session, session);
    if (session->job.declined) {
        trial_skip(t, "%s", session->job.declined);
        return NULL;
    }
    return succeeded(t, "open", status) ? session : NULL;
}

static enum gpubench_memory memory_of(enum memory_kind kind)
{
    if (kind == MEMORY_DEVICE)
        return GPUBENCH_DEVICE;
    return kind == MEMORY_PINNED ? GPUBENCH_PINNED : GPUBENCH_PAGEABLE;
}

#define SAME_PLACE(member)                                                                         \
    (offsetof(struct piece, member) == offsetof(struct gpubench_piece, member))
_Static_assert(sizeof(struct piece) == sizeof(struct gpubench_piece) && SAME_PLACE(to) &&
                   SAME_PLACE(from) && SAME_PLACE(bytes),
               "a plug-in is handed the job's own list, which may change before each use");

struct list_guard {
    struct trial *t;
    struct piece *saved;
};

/* A strategy that sorted the list where it lies would do that once, and off the clock. */
static cudaError_t check_list(void *resource)
{
    const struct list_guard *guard = resource;
    const struct copy_job *job = trial_job(guard->t);
    /* The shuffled sides of a changing list are laid out anew for each use. */
    for (size_t i = 0; job->changing && i < job->count; i++) {
        if (job->to.order)
            guard->saved[i].to = job->pieces[i].to;
        if (job->from.order)
            guard->saved[i].from = job->pieces[i].from;
    }
    if (memcmp(job->pieces, guard->saved, job->count * sizeof *job->pieces) != 0) {
        trial_fail(guard->t, "it changed the list of pieces");
        memcpy(job->pieces, guard->saved, job->count * sizeof *job->pieces);
    }
    return cudaSuccess;
}

static void guard_list(struct trial *t, const struct copy_job *job)
{
    struct list_guard *guard = trial_memory(t, 1, sizeof *guard);
    *guard = (struct list_guard){t, trial_memory(t, job->count, sizeof *job->pieces)};
    memcpy(guard->saved, job->pieces, job->count * sizeof *job->pieces);
    trial_defer(t, check_list, guard);
}

bool adapter_copy(struct trial *t)
{
    const struct copy_job *job = trial_job(t);
    const struct gpubench_copy_strategy *strategy = &trial_strategy(t)->plugged->copy;
    const struct gpubench_piece *pieces = (const void *)job->pieces;
    const struct gpubench_case told = {.from = memory_of(job->from.kind),
                                       .to = memory_of(job->to.kind),
                                       .count = job->count,
                                       .bytes = job->bytes};
    guard_list(t, job);
    const struct session *session = open_session(t, told, strategy->open, strategy->close);
    while (session && trial_next(t))
        if (!succeeded(t, "copy",
                       strategy->copy(session->state, pieces, job->count, trial_stream(t))))
            return false;
    return session;
}

static bool take(struct trial *t, void *state, size_t index, struct buffer *buffer)
{
    const struct session *session = state;
    void *memory = NULL;
    const cudaError_t status = session->plugged->alloc.allocate(
        session->state, &memory, buffer->bytes, streams_of(t, buffer));
    buffer->address = memory;
    return room_sufficed(t, status, index) && succeeded(t, "allocate", status);
}

static bool give(struct trial *t, void *state, size_t index, const struct buffer *buffer)
{
    (void)index;
    const struct session *session = state;
    return succeeded(t, "release",
                     session->plugged->alloc.release(session->state, buffer->address, buffer->bytes,
                                                     streams_of(t, buffer)));
}

bool adapter_alloc(struct trial *t)
{
    const struct alloc_job *job = trial_job(t);
    const struct gpubench_alloc_strategy *strategy = &trial_strategy(t)->plugged->alloc;
    const enum gpubench_memory kind = job->pinned ? GPUBENCH_PINNED : GPUBENCH_DEVICE;
    const struct gpubench_case told = {
        .from = kind, .to = kind, .count = job->life.count, .bytes = job->life.peak_bytes};
    struct session *session = open_session(t, told, strategy->open, strategy->close);
    return session &&
           alloc_loop(t, &(struct allocator){.state = session,
                                             .take = take,
                                             .give = give,
                                             .stream_ordered = strategy->stream_ordered});
}
