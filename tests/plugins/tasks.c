/* Tasks that fill a pinned buffer through the stream, and some that only seem to. With -DDELETED it
 * is a newer build, whose `fills` has lost its work. */
#include <gpubench/plugin.h>
#include <stdio.h>

enum { BYTES = 64, VALUE = 7 };

struct task {
    struct gpubench_case *job;
    unsigned char *buffer;
    int runs;
};

static cudaError_t start(void **state, struct gpubench_case *job)
{
    struct task *task = *state = calloc(1, sizeof *task);
    task->job = job;
    job->bytes = (size_t)gpubench_number(job, "declared", 0);
    const cudaError_t status = cudaMallocHost((void **)&task->buffer, BYTES);
    if (!status)
        memset(task->buffer, 0, BYTES);
    return status;
}

static cudaError_t start_without_bytes(void **state, struct gpubench_case *job)
{
    const cudaError_t status = start(state, job);
    job->bytes = 0;
    return status;
}

static cudaError_t finish(void *state)
{
    struct task *task = state;
    const cudaError_t status = cudaFreeHost(task->buffer);
    free(task);
    return status;
}

static cudaError_t finish_badly(void *state)
{
    struct gpubench_case *job = ((struct task *)state)->job;
    finish(state);
    return gpubench_fail(job, "a buffer is still in use");
}

static cudaError_t fill(void *state, cudaStream_t stream)
{
    struct task *task = state;
    gpubench_phase(task->job, "fill");
    task->runs++;
    return cudaMemsetAsync(task->buffer, VALUE, BYTES, stream);
}

static cudaError_t idle(void *state, cudaStream_t stream)
{
    (void)state, (void)stream;
    return cudaSuccess;
}

static cudaError_t fill_once(void *state, cudaStream_t stream)
{
    return (((struct task *)state)->runs ? idle : fill)(state, stream);
}

static cudaError_t check(void *state)
{
    struct task *task = state;
    return task->buffer[BYTES - 1] == VALUE ? cudaSuccess : gpubench_fail(task->job, "not filled");
}

static cudaError_t trust(void *state)
{
    (void)state;
    return cudaSuccess;
}

static cudaError_t spoil(void *state, uint64_t seed)
{
    (void)seed;
    memset(((struct task *)state)->buffer, 0, BYTES);
    return cudaSuccess;
}

static cudaError_t spoil_nothing(void *state, uint64_t seed)
{
    (void)state, (void)seed;
    return cudaSuccess;
}

/* Declines, with the parameters that it was given as the reason. */
static cudaError_t recite(void **state, struct gpubench_case *job)
{
    (void)state;
    static char text[512];
    *text = '\0';
    for (size_t i = 0; i < job->param_count; i++)
        snprintf(text + strlen(text), sizeof text - strlen(text), "<%s|%s>", job->params[i].name,
                 job->params[i].value);
    return gpubench_decline(job, text);
}

#ifdef DELETED
#define WORK idle
#else
#define WORK fill
#endif

static const struct gpubench_task tasks[] = {
    {"fills", "Fills a buffer", start, WORK, check, finish, spoil, {"fill"}},
    {"sizeless", NULL, start_without_bytes, fill, check, finish, spoil, {"fill"}},
    {"no-reset", NULL, start, fill, check, finish, NULL, {"fill"}},
    {"idle", NULL, start, idle, check, finish},
    {"once", NULL, start, fill_once, check, finish, spoil, {"fill"}},
    {"trusts", NULL, start, idle, trust, finish},
    {"weak-reset", NULL, start, fill_once, check, finish, spoil_nothing, {"fill"}},
    {"no-phases", NULL, start, fill, check, finish, spoil},
    {"bad-close", NULL, start, fill, check, finish_badly, spoil, {"fill"}},
    {"recites", NULL, recite, idle, trust},
};

GPUBENCH_PLUGIN(.tasks = tasks, .task_count = sizeof tasks / sizeof *tasks);
