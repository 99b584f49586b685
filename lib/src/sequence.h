/* A list as one sequence of bytes, which can be cut anywhere. That is how it passes through the
 * pinned staging buffer, or through the buffer on the device. */
#pragma once

#include "list.h"
#include "mover.h"

struct cursor {
    size_t item, offset;
};

/* A range of those bytes, and its place in the buffer. */
struct task {
    _Alignas(CPU_LINE_BYTES) atomic_size_t finished; /* its number plus one, once it is */
    struct cursor start;
    size_t bytes;
    char *staged;
    enum side side;   /* that it was cut for */
    char *contiguous; /* where its bytes start there, if they touch; or else null */
    size_t end_position;
};

struct sequence {
    struct list list;
    enum side host;
    enum stores stores;
    size_t ahead; /* the pieces between one that is prefetched and one that is copied */

    /* The workers read only what is above. */
    _Alignas(CPU_LINE_BYTES) struct cursor cursor; /* where the next task starts */
    size_t checked;                                /* pieces */
    struct mover mover;
};

void gcp_sequence_start(struct sequence *sequence, struct call *call, const struct list *list);

/* Makes a task of up to `most` of the next bytes, and checks them. */
cudaError_t gcp_sequence_cut(struct sequence *sequence, size_t most, enum side side,
                             struct task *task);

/* Packs or unpacks a task's bytes on the host, on any thread. */
void gcp_sequence_exchange(const struct sequence *sequence, const struct task *task);

/* Gives the mover the copies between a task's `staged` bytes and the device's side. */
cudaError_t gcp_sequence_scatter(struct sequence *sequence, const struct task *task);

/* One plain copy between `staged` and `contiguous`, of this task and of any that continue it. */
static inline cudaError_t task_copy(struct call *call, const struct task *task, size_t bytes,
                                    cudaStream_t stream)
{
    gcp_call_copied(call, 1);
    return cudaMemcpyAsync(task->side == TO ? task->contiguous : task->staged,
                           task->side == TO ? task->staged : task->contiguous, bytes,
                           cudaMemcpyDefault, stream);
}
