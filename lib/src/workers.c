#include "workers.h"

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

/* Waking takes tens of microseconds, so a worker looks for tasks this long before it sleeps. */
static const size_t linger_us = 200;
static const size_t alert_us = 1000; /* and this long after it is told that a job is coming */

struct workers {
    _Alignas(CPU_LINE_BYTES) atomic_size_t claimed;
    _Alignas(CPU_LINE_BYTES) atomic_size_t released;

    _Alignas(CPU_LINE_BYTES) task_function *function;
    const void *job;
    atomic_size_t wanted, awake; /* threads; one counts as awake from when it is called */
    atomic_size_t alert_until_us;
    atomic_bool stopping;
    sem_t calls;
    size_t started;

    struct task tasks[MOST_TASKS];
    pthread_t threads[];
};

struct task *gcp_workers_task(struct workers *workers, size_t number)
{
    return &workers->tasks[number % MOST_TASKS];
}

bool gcp_workers_help(struct workers *workers)
{
    size_t number = workers->claimed;
    do
        if (number >= workers->released)
            return false;
    while (!atomic_compare_exchange_weak(&workers->claimed, &number, number + 1));

    struct task *task = gcp_workers_task(workers, number);
    workers->function(workers->job, task);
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

static bool lingers(const struct workers *workers, size_t busy_us)
{
    return !workers->stopping &&
           gcp_cpu_now_us() < size_max(busy_us + linger_us, workers->alert_until_us);
}

static void work_until_idle(struct workers *workers)
{
    for (size_t busy_us = gcp_cpu_now_us(); lingers(workers, busy_us);) {
        if (!gcp_workers_help(workers)) {
            gcp_cpu_relax();
            continue;
        }
        while (gcp_workers_help(workers))
            continue;
        busy_us = gcp_cpu_now_us();
    }
}

static void *serve(void *argument)
{
    struct workers *workers = argument;
    for (work_until_idle(workers); !workers->stopping; work_until_idle(workers)) {
        workers->awake--;
        while (sem_wait(&workers->calls) != 0)
            continue;
        wake_one(workers);
        wake_one(workers);
    }
    return NULL;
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

cudaError_t gcp_workers_begin(struct workers *workers, size_t threads, task_function *function,
                              const void *job, size_t *first_task)
{
    workers->function = function;
    workers->job = job;
    *first_task = workers->released;
    while (workers->started < threads)
        if (!start_thread(workers))
            return cudaErrorOperatingSystem;
    workers->wanted = threads;
    wake_one(workers);
    return cudaSuccess;
}

void gcp_workers_alert(struct workers *workers)
{
    workers->alert_until_us = gcp_cpu_now_us() + alert_us;
    wake_one(workers);
}

void gcp_workers_release(struct workers *workers, size_t end)
{
    workers->released = end;
    wake_one(workers);
}

cudaError_t gcp_workers_create(struct workers **workers, size_t most_threads)
{
    const size_t bytes =
        size_round_up(sizeof **workers + most_threads * sizeof(pthread_t), CPU_LINE_BYTES);
    *workers = aligned_alloc(CPU_LINE_BYTES, bytes);
    if (!*workers)
        return cudaErrorMemoryAllocation;
    memset(*workers, 0, bytes);
    sem_init(&(*workers)->calls, 0, 0);
    return cudaSuccess;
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
