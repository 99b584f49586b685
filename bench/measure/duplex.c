#include "measure/duplex.h"

#include "base/clock.h"
#include "measure/trial_state.h"

#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <string.h>

/* The second thread sleeps between iterations, and spins just before one starts. */
enum state { ABSENT, WORKING, RESTING, READY, DISMISSED };

struct duplex {
    struct arena arena;
    cudaEvent_t done;

    struct trial trial;
    pthread_t thread;
    sem_t wake;
    _Atomic enum state state;
    double submitted_us;
};

static cudaError_t release(void *resource)
{
    struct duplex *duplex = resource;
    sem_destroy(&duplex->wake);
    return first_error(duplex->done ? cudaEventDestroy(duplex->done) : cudaSuccess,
                       duplex->arena.stream ? cudaStreamDestroy(duplex->arena.stream)
                                            : cudaSuccess);
}

bool duplex_open(struct trial *t, void *job)
{
    struct duplex *duplex = t->arena->duplex = trial_memory(t, 1, sizeof *duplex);
    duplex->arena = *t->arena;
    duplex->arena.job = job;
    duplex->arena.stream = NULL;
    sem_init(&duplex->wake, 0, 0);
    trial_defer(t, release, duplex);
    CHECK(trial_new_stream(t, &duplex->arena.stream));
    CHECK(cudaEventCreateWithFlags(&duplex->done, cudaEventDisableTiming));
    return true;
}

static void spin_while(const struct duplex *duplex, enum state state)
{
    while (duplex->state == state)
        sched_yield();
}

static void rest(struct duplex *duplex)
{
    duplex->state = RESTING;
    while (sem_wait(&duplex->wake) != 0) /* a signal */
        continue;
}

static void *follow(void *argument)
{
    struct duplex *duplex = argument;
    struct trial *t = &duplex->trial;
    if (!ACCEPT("cudaSetDevice", cudaSetDevice(trial_device(t)->index)) || !t->strategy->run(t) ||
        duplex->state != DISMISSED)
        trial_fail(t, "the strategy returned before its last iteration");
    if (duplex->state != DISMISSED)
        rest(duplex);
    trial_release(t, 0);
    return NULL;
}

bool duplex_begin(struct trial *t)
{
    struct duplex *duplex = t->arena->duplex;
    if (!duplex)
        return true;
    duplex->trial = (struct trial){
        .arena = &duplex->arena, .strategy = t->strategy, .kind = t->kind, .phase = PHASE_NONE};
    duplex->state = WORKING;
    const int failure = pthread_create(&duplex->thread, NULL, follow, duplex);
    if (failure)
        duplex->state = ABSENT;
    return !failure || trial_fail(t, "pthread_create: %s", strerror(failure));
}

bool duplex_follows(const struct trial *t)
{
    return t->arena->duplex && t == &t->arena->duplex->trial;
}

bool duplex_next(struct trial *t)
{
    struct duplex *duplex = t->arena->duplex;
    duplex->submitted_us = clock_us();
    if (trial_uses_events(t))
        CHECK(cudaEventRecord(duplex->done, trial_stream(t)));
    else if (!t->leaves_no_work)
        CHECK(cudaStreamSynchronize(trial_stream(t)));
    CHECK(cudaGetLastError());
    if (t->status != ROW_OK)
        return false;

    rest(duplex);
    if (duplex->state == DISMISSED)
        return false;
    duplex->state = READY;
    spin_while(duplex, READY);
    return duplex->state == WORKING;
}

void duplex_ready(const struct trial *t)
{
    struct duplex *duplex = t->arena->duplex;
    if (!duplex)
        return;
    duplex->trial.stage = t->stage;
    sem_post(&duplex->wake);
    spin_while(duplex, RESTING);
}

void duplex_go(const struct trial *t)
{
    if (t->arena->duplex)
        t->arena->duplex->state = WORKING;
}

static bool share_outcome(struct trial *t, const struct trial *second)
{
    if (second->status == ROW_SKIPPED)
        return trial_skip(t, "the opposite direction: %s", second->reason.text);
    return second->status == ROW_OK ||
           trial_fail(t, "the opposite direction: %s", second->reason.text);
}

bool duplex_join(struct trial *t, double *submitted_us)
{
    const struct duplex *duplex = t->arena->duplex;
    if (!duplex)
        return true;
    spin_while(duplex, WORKING);
    *submitted_us = fmax(*submitted_us, duplex->submitted_us);
    if (!share_outcome(t, &duplex->trial))
        return false;
    if (trial_uses_events(t))
        CHECK(cudaStreamWaitEvent(trial_stream(t), duplex->done, 0));
    return true;
}

void duplex_end(struct trial *t)
{
    struct duplex *duplex = t->arena->duplex;
    if (!duplex || duplex->state == ABSENT)
        return;
    struct trial *second = &duplex->trial;
    spin_while(duplex, WORKING);
    if (t->status != ROW_OK) /* so that it waits for what it has queued */
        trial_skip(second, "the copy in the first direction has stopped");
    if (atomic_exchange(&duplex->state, DISMISSED) == RESTING)
        sem_post(&duplex->wake);
    pthread_join(duplex->thread, NULL);
    duplex->state = ABSENT;

    share_outcome(t, second);
    for (size_t i = 0; i < TRIAL_MAX_COUNTERS; i++)
        t->counters[i] += second->counters[i];
}
