/* A copy through the ring, with the host's threads and PCIe at work at the same time.
 *
 * The call's bytes, laid end to end, are cut into tasks, which workers pack or unpack. The calling
 * thread makes every CUDA call, and sends all adjacent tasks that are ready as one transfer: tasks
 * can then be small, so that PCIe starts early, while transfers are large and few. */
#include "paths.h"
#include "workers.h"

/* Before the calling thread sees to PCIe again. */
enum { TASKS_A_TURN = 8 };

struct staging {
    struct call *call;
    struct sequence *sequence;
    struct ring *ring;
    struct workers *workers;
    const struct staged_plan *plan;
    bool uploads;
    size_t first_transfer;

    /* An upload's tasks are cut, released, finished and sent; a download's are cut, sent,
     * released and finished. Each count is the number of the next task to get there. */
    size_t cut, released, finished, sent;
};

static struct task *task_at(const struct staging *staging, size_t number)
{
    return &staging->workers->tasks[number % MOST_TASKS];
}

static bool is_all_cut(const struct staging *staging)
{
    return staging->sequence->cursor.item == staging->sequence->list.count;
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
        TRY(gcp_sequence_cut(staging->sequence, most, device_side(staging->call), task));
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

/* How many tasks to send now. */
static size_t next_transfer(const struct staging *staging)
{
    const struct ring *ring = staging->ring;
    const size_t in_flight = ring->queued - size_max(ring->ended, staging->first_transfer);
    if (in_flight == staging->plan->transfers_in_flight ||
        ring->queued - ring->ended == MOST_TRANSFERS)
        return 0;

    const size_t ready = (staging->uploads ? staging->finished : staging->cut) - staging->sent;
    const size_t rest = is_all_cut(staging) ? staging->cut - staging->sent : SIZE_MAX;
    size_t full = size_min(staging->plan->transfer_tasks, rest);
    if (!staging->uploads) /* the last get shorter, since the caller waits for their unpacking */
        full = size_min(full, size_max(rest / 2, staging->plan->threads));

    /* Each transfer costs PCIe a pause, so a short one leaves only to keep it from idling. */
    return ready < full && in_flight && in_flight + 1 == staging->plan->transfers_in_flight
               ? 0
               : size_min(ready, full);
}

static cudaError_t transfer(struct staging *staging, size_t most)
{
    struct sequence *sequence = staging->sequence;
    const struct task *first = task_at(staging, staging->sent);

    /* One plain copy can take tasks that touch in the ring, and within a device allocation. */
    size_t tasks = 0, bytes = 0, room = 0;
    if (!staging->plan->kernel_only)
        TRY(gcp_room_at(staging->call, first->side, first->contiguous, &room));
    for (; tasks < most; bytes += task_at(staging, staging->sent + tasks++)->bytes) {
        const struct task *task = task_at(staging, staging->sent + tasks);
        if (bytes + task->bytes > room || task->contiguous != first->contiguous + bytes ||
            task->staged != first->staged + bytes)
            break;
    }
    if (tasks == most || bytes >= staging->plan->engine_bytes) {
        TRY(task_copy(staging->call, first, bytes, staging->call->stream));
    } else {
        for (tasks = 0; tasks < most; tasks++)
            TRY(gcp_sequence_scatter(sequence, task_at(staging, staging->sent + tasks)));
        TRY(gcp_mover_flush(&sequence->mover));
        gcp_call_copied(staging->call, 0);
    }
    staging->sent += tasks;
    return gcp_ring_record(staging->ring, staging->call->stream, staging->sent,
                           staging->uploads ? task_at(staging, staging->sent - 1)->end_position
                                            : 0);
}

static cudaError_t run(struct staging *staging)
{
    for (;;) {
        const size_t before = staging->cut + staging->sent;
        TRY(cut_tasks(staging));
        collect(staging);
        const size_t ready = next_transfer(staging);
        if (ready)
            TRY(transfer(staging, ready));
        if (is_all_cut(staging) && staging->sent == staging->cut &&
            staging->finished == staging->cut)
            return cudaSuccess;

        const bool stuck = staging->cut + staging->sent == before && !room_for_task(staging);
        TRY(gcp_ring_poll(staging->ring, stuck && staging->finished == staging->released));
        if (!staging->uploads && staging->ring->ended_tasks > staging->released)
            gcp_workers_release(staging->workers, staging->released = staging->ring->ended_tasks);
        if (stuck)
            gcp_workers_help(staging->workers);
    }
}

cudaError_t gcp_staged_copy(struct call *call, const struct list *list)
{
    const struct staged_plan *plan = &call->plan.staged;
    struct ring *ring = planned_ring(call);

    /* An upload starts an idle ring from its beginning: that spares a transfer at its end, and one
     * thread finds those lines in its cache. A download is slow to write to cached lines. */
    const bool wraps = ring->head % ring->bytes + call->facts.shape.bytes > ring->bytes;
    if (is_upload(call) && ring->ended == ring->queued && (wraps || plan->threads == 1))
        TRY(gcp_ring_drain(ring));

    struct sequence sequence;
    gcp_sequence_start(&sequence, call, list);
    TRY(gcp_workers_begin(call->copier, plan->threads - 1, &sequence));
    struct workers *workers = call->copier->workers;
    struct staging staging = {call, &sequence, ring, workers, plan, is_upload(call), ring->queued};
    staging.cut = staging.released = staging.finished = staging.sent = workers->released;
    const cudaError_t status = run(&staging);
    if (!status)
        return cudaSuccess;

    /* After an error, nothing may go on touching the caller's memory or the ring. */
    for (collect(&staging); staging.finished < staging.released; collect(&staging))
        gcp_workers_help(workers);
    cudaStreamSynchronize(call->stream);
    gcp_ring_drain(ring);
    return status;
}
