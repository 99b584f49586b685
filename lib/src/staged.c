#include "staged.h"

#include "addresses.h"

/* Before the calling thread sees to the link again. */
enum { TASKS_A_TURN = 8 };

/* What the workers read. */
struct job {
    _Alignas(CPU_LINE_BYTES) const struct sequence *sequence;
    enum stores stores;
};

struct staging {
    struct job job;
    struct sequence *sequence;
    struct call *call;
    struct ring *ring;
    struct workers *workers;
    const struct staged_plan *plan;
    bool uploads;

    /* An upload's tasks are cut, released, finished and sent; a download's are cut, sent,
     * released and finished. Each count is the number of the next task to get there. */
    struct cursor cursor;
    size_t first, cut, released, finished, sent;
    size_t first_transfer;
};

/* Small rows are gathered in the cache first, so that whole lines can be streamed to the ring. */
static void gather(const struct sequence *sequence, struct cursor *cursor, const struct task *task)
{
    _Alignas(CPU_LINE_BYTES) char gathered[8 * KIB];
    for (size_t at = 0; at < task->bytes; at += sizeof gathered) {
        const size_t bytes = size_min(task->bytes - at, sizeof gathered);
        sequence->exchange(sequence, cursor, gathered, bytes, false);
        gcp_cpu_stream(task->staged + at, gathered, bytes, NULL);
    }
}

static void do_task(const void *argument, const struct task *task)
{
    const struct job *job = argument;
    struct cursor cursor = task->start;
    if (job->stores == STORES_GATHERED)
        gather(job->sequence, &cursor, task);
    else
        job->sequence->exchange(job->sequence, &cursor, task->staged, task->bytes,
                                job->stores == STORES_STREAMED);
    if (job->stores != STORES_CACHED)
        gcp_cpu_fence();
}

static struct task *task_at(const struct staging *staging, size_t number)
{
    return gcp_workers_task(staging->workers, number);
}

static bool is_all_cut(const struct staging *staging)
{
    return staging->cursor.item == staging->sequence->count;
}

/* The size of the next task, or 0 if there is no room for it yet. */
static size_t room_for_task(const struct staging *staging)
{
    const struct ring *ring = staging->ring;
    const size_t bytes =
        size_min(staging->plan->task_bytes, ring->bytes - ring->head % ring->bytes);
    const bool has_room = ring->head + bytes - ring->tail <= ring->bytes &&
                          staging->cut - size_min(staging->finished, staging->sent) < MOST_TASKS;
    return has_room && !is_all_cut(staging) ? bytes : 0;
}

static cudaError_t cut_tasks(struct staging *staging)
{
    struct ring *ring = staging->ring;
    for (size_t i = 0, most; i < TASKS_A_TURN && (most = room_for_task(staging)); i++) {
        struct task *task = task_at(staging, staging->cut);
        task->start = staging->cursor;
        TRY(staging->sequence->measure(staging->sequence, &staging->cursor, most,
                                       device_side(staging->call), &task->bytes, &task->on_device));
        if (!task->bytes)
            break;
        task->staged = ring->memory + ring->head % ring->bytes;
        task->end_position = ring->head += size_round_up(task->bytes, LINE_BYTES);
        staging->cut++;
        if (staging->uploads)
            gcp_workers_release(staging->workers, staging->released = staging->cut);
    }
    return cudaSuccess;
}

static void collect(struct staging *staging)
{
    while (staging->finished < staging->released &&
           task_at(staging, staging->finished)->finished == staging->finished + 1) {
        if (!staging->uploads)
            staging->ring->tail = task_at(staging, staging->finished)->end_position;
        staging->finished++;
    }
}

static cudaError_t note_ended(struct staging *staging, bool waits)
{
    TRY(gcp_ring_poll(staging->ring, waits));
    if (!staging->uploads && staging->ring->ended_tasks > staging->released)
        gcp_workers_release(staging->workers, staging->released = staging->ring->ended_tasks);
    return cudaSuccess;
}

/* How many tasks to send now. */
static size_t next_transfer(const struct staging *staging)
{
    const struct ring *ring = staging->ring;
    const size_t in_flight = ring->queued - size_max(ring->ended, staging->first_transfer);
    if (in_flight == staging->plan->transfers_in_flight ||
        ring->queued - ring->ended == MOST_TRANSFERS)
        return 0;

    const size_t ready = (staging->uploads ? staging->finished : staging->cut) - staging->sent;
    size_t full = staging->plan->transfer_tasks;
    if (is_all_cut(staging))
        full = size_min(full, staging->cut - staging->sent);

    /* The workers wait for a download's first transfer, and the caller for its last's unpacking. */
    if (!staging->uploads) {
        const size_t from_an_end =
            size_min(staging->sent - staging->first, is_all_cut(staging) ? ready / 2 : SIZE_MAX);
        full = size_min(full, size_max(from_an_end, staging->plan->threads));
    }

    /* Each transfer costs the link a pause, so a short one leaves only to keep it from idling. */
    return ready < full && in_flight + 1 == staging->plan->transfers_in_flight
               ? 0
               : size_min(ready, full);
}

/* How many of the next tasks one plain copy can take: they touch in the ring, and within one
 * allocation on the device. */
static cudaError_t count_touching(struct staging *staging, size_t most, size_t *tasks,
                                  size_t *bytes)
{
    const struct task *first = task_at(staging, staging->sent);
    struct allocation *found = &staging->call->latest[device_side(staging->call)];
    *tasks = *bytes = 0;
    if (!first->on_device)
        return cudaSuccess;
    TRY(gcp_locate(staging->call, first->on_device, GPUCOPY_DEVICE, found));
    for (; *tasks < most; ++*tasks) {
        const struct task *task = task_at(staging, staging->sent + *tasks);
        if (task->on_device != first->on_device + *bytes ||
            task->staged != first->staged + *bytes ||
            (uintptr_t)task->on_device + task->bytes > found->end)
            break;
        *bytes += task->bytes;
    }
    return cudaSuccess;
}

static cudaError_t transfer(struct staging *staging, size_t most)
{
    size_t tasks, bytes;
    TRY(count_touching(staging, staging->plan->kernel_only ? 0 : most, &tasks, &bytes));

    const struct task *first = task_at(staging, staging->sent);
    if (tasks == most || bytes >= staging->plan->engine_bytes) {
        gcp_call_copied(staging->call, 1);
        TRY(cudaMemcpyAsync(staging->uploads ? first->on_device : first->staged,
                            staging->uploads ? first->staged : first->on_device, bytes,
                            cudaMemcpyDefault, staging->call->kernel_stream));
    } else {
        for (tasks = 0; tasks < most; tasks++)
            TRY(staging->sequence->scatter(staging->sequence,
                                           task_at(staging, staging->sent + tasks)));
        TRY(staging->sequence->launch(staging->sequence));
    }

    staging->sent += tasks;
    TRY(gcp_call_seal_tables(staging->call));
    return gcp_ring_record(staging->ring, staging->call->kernel_stream, staging->sent,
                           staging->uploads ? task_at(staging, staging->sent - 1)->end_position
                                            : 0);
}

static cudaError_t send(struct staging *staging)
{
    struct call *call = staging->call;
    const size_t most = next_transfer(staging);
    if (!most)
        return cudaSuccess;
    if (call->plan.needs & NEED_SIDE_STREAM && staging->ring->queued % 2)
        gcp_call_launch_on(call, call->forked->stream);
    const cudaError_t status = transfer(staging, most);
    gcp_call_launch_on(call, call->stream);
    return status;
}

static cudaError_t run(struct staging *staging)
{
    for (;;) {
        const size_t before = staging->cut + staging->sent;
        TRY(cut_tasks(staging));
        collect(staging);
        TRY(send(staging));
        if (is_all_cut(staging) && staging->sent == staging->cut &&
            staging->finished == staging->cut)
            return cudaSuccess;

        const bool stuck = staging->cut + staging->sent == before && !room_for_task(staging);
        TRY(note_ended(staging, stuck && staging->finished == staging->released));
        if (stuck && !gcp_workers_help(staging->workers))
            gcp_cpu_relax();
    }
}

/* After an error, nothing may go on touching the caller's memory or the ring. */
static void abandon(struct staging *staging)
{
    for (collect(staging); staging->finished < staging->released; collect(staging))
        if (!gcp_workers_help(staging->workers))
            gcp_cpu_relax();
    gcp_call_join(staging->call);
    cudaStreamSynchronize(staging->call->stream);
    gcp_ring_drain(staging->ring);
}

/* An idle ring starts again from its beginning: that spares a transfer at its end, and one thread
 * finds those lines in its cache. */
static cudaError_t rewind_if_idle(struct staging *staging)
{
    struct ring *ring = staging->ring;
    const bool wraps = ring->head % ring->bytes + staging->call->facts.shape.bytes > ring->bytes;
    return ring->ended == ring->queued && (wraps || staging->plan->threads == 1)
               ? gcp_ring_drain(ring)
               : cudaSuccess;
}

cudaError_t gcp_staged_copy(struct sequence *sequence)
{
    struct call *call = sequence->call;
    struct gpucopy *copier = call->copier;
    copier->method = GPUCOPY_STAGED;
    if (!copier->workers)
        TRY(gcp_workers_create(&copier->workers, (size_t)copier->options.threads - 1));
    struct staging staging = {
        .job = {sequence, call->plan.staged.stores},
        .sequence = sequence,
        .call = call,
        .ring = planned_ring(call),
        .workers = copier->workers,
        .plan = &call->plan.staged,
        .uploads = is_upload(call),
        .first_transfer = planned_ring(call)->queued,
    };
    TRY(rewind_if_idle(&staging));
    TRY(gcp_workers_begin(staging.workers, staging.plan->threads - 1, do_task, &staging.job,
                          &staging.first));
    staging.cut = staging.released = staging.finished = staging.sent = staging.first;

    const cudaError_t status = run(&staging);
    if (status)
        abandon(&staging);
    return status;
}
