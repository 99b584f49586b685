/* The threads that pack and unpack. They make no CUDA call.
 *
 * Tasks are numbered over the handle's whole life, and claimed in order. The calling thread claims
 * them too, so no call ever waits for a worker to wake. */
#pragma once

#include "cpu.h"

#include <stdatomic.h>

enum { MOST_TASKS = 1024 }; /* that are cut and not yet over */

/* A place in a call's pieces or boxes. */
struct cursor {
    size_t item, offset;
};

/* A range of the call's bytes, and its place in the ring. */
struct task {
    _Alignas(CPU_LINE_BYTES) atomic_size_t finished; /* its number plus one, once it is */
    struct cursor start;
    size_t bytes;
    char *staged;
    size_t end_position;
    char *on_device; /* where its bytes start if they touch there, or else null */
};

typedef void task_function(const void *job, const struct task *task);

struct workers;

cudaError_t gcp_workers_create(struct workers **workers, size_t most_threads);
void gcp_workers_destroy(struct workers *workers);

/* Starts a job for this many threads besides the caller's, and gives its first task's number. All
 * earlier tasks have finished. */
cudaError_t gcp_workers_begin(struct workers *workers, size_t threads, task_function *function,
                              const void *job, size_t *first_task);

/* Wakes as many threads as the latest job had, ahead of the next. */
void gcp_workers_alert(struct workers *workers);

struct task *gcp_workers_task(struct workers *workers, size_t number);

/* Lets the tasks before `end` be claimed. */
void gcp_workers_release(struct workers *workers, size_t end);

/* Does one task, if one can be claimed. */
bool gcp_workers_help(struct workers *workers);
