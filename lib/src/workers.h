/* The threads that pack and unpack. They make no CUDA call.
 *
 * Tasks are numbered over the handle's whole life, and claimed in order. The calling thread claims
 * them too, so no call ever waits for a worker to wake. */
#pragma once

#include "sequence.h"

#include <pthread.h>
#include <semaphore.h>

enum { MOST_TASKS = 1024 }; /* that are cut and not yet over */

struct workers {
    _Alignas(CPU_LINE_BYTES) atomic_size_t claimed;
    _Alignas(CPU_LINE_BYTES) atomic_size_t released;

    _Alignas(CPU_LINE_BYTES) const struct sequence *sequence;
    atomic_size_t wanted, awake; /* threads; one counts as awake from when it is called */
    atomic_size_t alert_until_us;
    atomic_bool stopping;
    sem_t calls;
    size_t started;

    struct task tasks[MOST_TASKS]; /* by their number, modulo that */
    pthread_t threads[];
};

/* Starts a job for this many threads besides the caller's. All earlier tasks have finished. */
cudaError_t gcp_workers_begin(struct gpucopy *copier, size_t threads, const struct sequence *job);
void gcp_workers_destroy(struct workers *workers);

/* Lets the tasks before `end` be claimed. */
void gcp_workers_release(struct workers *workers, size_t end);

/* Does one task, if one can be claimed, and else rests for a moment. */
bool gcp_workers_help(struct workers *workers);
