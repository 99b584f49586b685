#include "plugin/adapters.h"

#include "suites/alloc/loop.h"
#include "suites/alloc/room.h"
#include "suites/alloc/streams.h"
#include "suites/common/session.h"
#include "suites/copy/job.h"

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
               "a plug-in is handed the job's own list, which may change before each iteration");

struct list_guard {
    struct trial *t;
    struct piece *saved;
};

/* A strategy that sorted the list where it lies would do so only once, and later iterations would
 * not be charged for it. */
static cudaError_t check_list(void *resource)
{
    const struct list_guard *guard = resource;
    const struct copy_job *job = trial_job(guard->t);
    /* The shuffled sides of a changing list are laid out anew for each iteration. */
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
    const struct session *session =
        session_open(t, trial_strategy(t)->plugged, told, strategy->open, strategy->close);
    while (session && trial_next(t))
        if (!session_accept(session, "copy",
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
    return room_sufficed(t, status, index) && session_accept(session, "allocate", status);
}

static bool give(struct trial *t, void *state, size_t index, const struct buffer *buffer)
{
    (void)index;
    const struct session *session = state;
    return session_accept(session, "release",
                          session->plugged->alloc.release(session->state, buffer->address,
                                                          buffer->bytes, streams_of(t, buffer)));
}

bool adapter_alloc(struct trial *t)
{
    const struct alloc_job *job = trial_job(t);
    const struct gpubench_alloc_strategy *strategy = &trial_strategy(t)->plugged->alloc;
    const enum gpubench_memory kind = job->pinned ? GPUBENCH_PINNED : GPUBENCH_DEVICE;
    const struct gpubench_case told = {
        .from = kind, .to = kind, .count = job->life.count, .bytes = job->life.peak_bytes};
    struct session *session =
        session_open(t, trial_strategy(t)->plugged, told, strategy->open, strategy->close);
    return session &&
           alloc_loop(t, &(struct allocator){.state = session,
                                             .take = take,
                                             .give = give,
                                             .stream_ordered = strategy->stream_ordered});
}
