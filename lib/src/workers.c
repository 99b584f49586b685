#include "workers.h"

#include <signal.h>
#include <stdlib.h>

/* Waking takes tens of microseconds, so a worker looks for tasks this long before it sleeps. */
static const size_t linger_us = 200;
static const size_t alert_us = 1000; /* and this long after it is told that a job is coming */

bool gcp_workers_help(struct workers *workers)
{
    size_t number = workers->claimed;
    do
        if (number >= workers->released) {
            cpu_relax();
            return false;
        }
    while (!atomic_compare_exchange_weak(&workers->claimed, &number, number + 1));

    struct task *task = &workers->tasks[number % MOST_TASKS];
    gcp_sequence_exchange(workers->sequence, task);
    task->finished = number + 1;
    return true;
}

/* Each thread that wakes calls two more, which spares the caller most of the system calls. */
static void wake_one(struct workers *workers)
{
    size_t awake = workers->awake;
    do
        if (awake >= workers->wanted)
            return;
    while (!atomic_compare_exchange_weak(&workers->awake, &awake, awake + 1));
    sem_post(&workers->calls);
}

static void *serve(void *argument)
{
    struct workers *workers = argument;
    for (;;) {
        size_t until_us = cpu_now_us() + linger_us;
        while (!workers->stopping && cpu_now_us() < size_max(until_us, workers->alert_until_us))
            while (gcp_workers_help(workers))
                until_us = cpu_now_us() + linger_us;
        if (workers->stopping)
            return NULL;
        workers->awake--;
        while (sem_wait(&workers->calls) != 0)
            continue;
        wake_one(workers);
        wake_one(workers);
    }
}

/* The application's signals are not for these threads. A fault of their own must still be seen. */
static bool start_thread(struct workers *workers)
{
    sigset_t blocked, before;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    workers->awake++;
    const bool started =
        pthread_create(&workers->threads[workers->started], NULL, serve, workers) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    workers->awake -= !started;
    workers->started += started;
    return started;
}

cudaError_t gcp_workers_begin(struct gpucopy *copier, size_t threads, const struct sequence *job)
{
    struct workers *workers = copier->workers;
    if (!workers) {
        const size_t bytes = sizeof *workers + copier->tuning.threads * sizeof(pthread_t);
        workers = aligned_alloc(CPU_LINE_BYTES, size_round_up(bytes, CPU_LINE_BYTES));
        if (!workers)
            return cudaErrorMemoryAllocation;
        copier->workers = memset(workers, 0, bytes);
        sem_init(&workers->calls, 0, 0);
    }
    workers->sequence = job;
    while (workers->started < threads)
        if (!start_thread(workers))
            return cudaErrorOperatingSystem;
    workers->wanted = threads;
    wake_one(workers);
    return cudaSuccess;
}

cudaError_t gpucopy_wake(struct gpucopy *copier)
{
    if (copier && copier->workers && copier->method == GPUCOPY_STAGED) {
        copier->workers->alert_until_us = cpu_now_us() + alert_us;
        wake_one(copier->workers);
    }
    return copier ? cudaSuccess : cudaErrorInvalidValue;
}

void gcp_workers_release(struct workers *workers, size_t end)
{
    workers->released = end;
    wake_one(workers);
}

void gcp_workers_destroy(struct workers *workers)
{
    if (!workers)
        return;
    workers->stopping = true;
    for (size_t i = 0; i < workers->started; i++)
        sem_post(&workers->calls);
    for (size_t i = 0; i < workers->started; i++)
        pthread_join(workers->threads[i], NULL);
    sem_destroy(&workers->calls);
    free(workers);
}
