#include "staged.h"

#include "processors.h"

static const size_t most_default_threads = 16;
static const size_t most_in_flight = 5;
static const size_t transfers_a_lap = 8;
static const size_t tasks_a_thread = 4;
static const size_t least_task_bytes = 32 * KIB;
static const size_t most_task_bytes = 128 * KIB;
static const size_t thread_bytes = 64 * KIB; /* the least work that is worth another thread */
static const size_t ample_threads = 8;       /* beyond so many it is the next */
static const size_t extra_thread_bytes = 512 * KIB;
static const size_t least_caching_threads = 12;
static const size_t least_cached_bytes = 24 * MIB; /* fewer never leave the cores' own caches */
static const size_t row_cost_bytes = 128; /* what a jump to another row costs, as bytes copied */
static const size_t small_row_bytes = 1024;
static const size_t small_ring_share = 16;
static const size_t plans_a_turn = 8;

/* What the driver's own staging takes, roughly, and the longest that a ring takes to empty. */
static const size_t driver_row_us = 3;
static const size_t driver_bytes_a_us = 10000;
static const size_t longest_drain_us = 5000;

/* What the workers read. */
struct job {
    _Alignas(CPU_LINE_BYTES) const struct cargo *cargo;
    bool streams, gathers;
};

struct staging {
    struct job job;
    struct cargo *cargo;
    struct call *call;
    struct ring *ring;
    struct workers *workers;
    bool uploads, stays_cached;
    size_t threads, task_bytes;

    /* An upload's tasks are planned, released, finished and sent; a download's are planned, sent,
     * released and finished. Each count is the number of the next task to get there. */
    struct cursor cursor;
    size_t first, planned, released, finished, sent;
    size_t first_flight;
};

/* Small rows are gathered in the cache first, so that whole lines can be streamed to the ring. */
static void gather(const struct cargo *cargo, struct cursor *cursor, const struct task *task)
{
    _Alignas(CPU_LINE_BYTES) char gathered[8 * KIB];
    for (size_t at = 0; at < task->bytes; at += sizeof gathered) {
        const size_t bytes = size_min(task->bytes - at, sizeof gathered);
        cargo->exchange(cargo, cursor, gathered, bytes, false);
        gcp_cpu_stream(task->staged + at, gathered, bytes, NULL);
    }
}

static void do_task(const void *argument, const struct task *task)
{
    const struct job *job = argument;
    struct cursor cursor = task->start;
    if (job->gathers)
        gather(job->cargo, &cursor, task);
    else
        job->cargo->exchange(job->cargo, &cursor, task->staged, task->bytes, job->streams);
    if (job->streams)
        gcp_cpu_fence();
}

static struct task *task_at(const struct staging *staging, size_t number)
{
    return gcp_workers_task(staging->workers, number);
}

static bool is_all_planned(const struct staging *staging)
{
    return staging->cursor.item == staging->cargo->count;
}

/* The size of the next task, or 0 if there is no room for it yet. */
static size_t room_for_task(const struct staging *staging)
{
    const struct ring *ring = staging->ring;
    const size_t bytes = size_min(staging->task_bytes, ring->bytes - ring->head % ring->bytes);
    const bool has_room =
        ring->head + bytes - ring->tail <= ring->bytes &&
        staging->planned - size_min(staging->finished, staging->sent) < MOST_TASKS;
    return has_room && !is_all_planned(staging) ? bytes : 0;
}

static cudaError_t plan(struct staging *staging)
{
    struct ring *ring = staging->ring;
    for (size_t i = 0, most; i < plans_a_turn && (most = room_for_task(staging)); i++) {
        struct task *task = task_at(staging, staging->planned);
        task->start = staging->cursor;
        TRY(staging->cargo->measure(staging->cargo, &staging->cursor, most, task));
        if (!task->bytes)
            break;
        task->staged = ring->memory + ring->head % ring->bytes;
        task->end_position = ring->head += size_round_up(task->bytes, LINE_BYTES);
        staging->planned++;
        if (staging->uploads)
            gcp_workers_release(staging->workers, staging->released = staging->planned);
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

static cudaError_t land(struct staging *staging, bool waits)
{
    TRY(gcp_ring_land(staging->ring, waits));
    if (!staging->uploads && staging->ring->landed_tasks > staging->released)
        gcp_workers_release(staging->workers, staging->released = staging->ring->landed_tasks);
    return cudaSuccess;
}

/* How many tasks to send now. */
static size_t next_transfer(const struct staging *staging)
{
    const struct ring *ring = staging->ring;
    const size_t in_flight = ring->takeoffs - size_max(ring->landings, staging->first_flight);
    if (in_flight == most_in_flight || ring->takeoffs - ring->landings == MOST_FLIGHTS)
        return 0;

    const size_t ready = (staging->uploads ? staging->finished : staging->planned) - staging->sent;
    size_t full = size_max(ring->bytes / transfers_a_lap / staging->task_bytes, 1);
    if (is_all_planned(staging))
        full = size_min(full, staging->planned - staging->sent);

    /* The workers wait for a download's first transfer, and the caller for its last's unpacking. */
    if (!staging->uploads) {
        const size_t from_an_end = size_min(staging->sent - staging->first,
                                            is_all_planned(staging) ? ready / 2 : SIZE_MAX);
        full = size_min(full, size_max(from_an_end, staging->threads));
    }

    /* Each transfer costs the link a pause, so a short one leaves only to keep it from idling. */
    return ready < full && in_flight + 1 == most_in_flight ? 0 : size_min(ready, full);
}

/* How many of the next tasks one plain copy can take: they touch in the ring, and within one
 * allocation on the device. */
static cudaError_t count_touching(struct staging *staging, size_t most, size_t *tasks,
                                  size_t *bytes)
{
    const struct task *first = task_at(staging, staging->sent);
    struct allocation *found = &staging->call->latest[staging->uploads ? TO : FROM];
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
    TRY(count_touching(staging, staging->stays_cached ? 0 : most, &tasks, &bytes));

    const struct task *first = task_at(staging, staging->sent);
    if (tasks == most || bytes >= staging->call->options->engine_bytes) {
        gcp_call_copied(staging->call, 1);
        TRY(cudaMemcpyAsync(staging->uploads ? first->on_device : first->staged,
                            staging->uploads ? first->staged : first->on_device, bytes,
                            cudaMemcpyDefault, staging->call->stream));
    } else {
        for (tasks = 0; tasks < most; tasks++)
            TRY(staging->cargo->scatter(staging->cargo, task_at(staging, staging->sent + tasks)));
        TRY(staging->cargo->launch(staging->cargo));
    }

    staging->sent += tasks;
    staging->call->follows_kernel = false;
    TRY(gcp_tables_seal(staging->call));
    return gcp_ring_take_off(staging->ring, staging->call->stream, staging->sent,
                             staging->uploads ? task_at(staging, staging->sent - 1)->end_position
                                              : 0);
}

/* The link idles from the end of one transfer to the start of the next in its stream. So those of a
 * long upload take turns on two. */
static bool takes_two_streams(const struct staging *staging)
{
    const struct ring *large = &staging->call->copier->large_ring;
    return staging->uploads && !is_gentle(staging->call) && staging->ring == large &&
           staging->cargo->rough_bytes >= large->bytes / 2;
}

static cudaError_t send(struct staging *staging)
{
    struct call *call = staging->call;
    const size_t most = next_transfer(staging);
    if (!most)
        return cudaSuccess;
    cudaStream_t own = call->stream;
    if (call->forked && staging->ring->takeoffs % 2)
        call->stream = call->forked->stream;
    const cudaError_t status = transfer(staging, most);
    call->stream = own;
    return status;
}

static cudaError_t run(struct staging *staging)
{
    for (;;) {
        const size_t before = staging->planned + staging->sent;
        TRY(plan(staging));
        collect(staging);
        TRY(send(staging));
        if (is_all_planned(staging) && staging->sent == staging->planned &&
            staging->finished == staging->planned)
            return cudaSuccess;

        const bool stuck = staging->planned + staging->sent == before && !room_for_task(staging);
        TRY(land(staging, stuck && staging->finished == staging->released));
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
    gcp_side_join(staging->call);
    cudaStreamSynchronize(staging->call->stream);
    gcp_ring_drain(staging->ring);
}

/* How long to wait for another stream's last transfers. They may stand behind work that takes any
 * time, or that waits for this call. */
static size_t patience_us(const struct cargo *cargo)
{
    if (cargo->call->options->method == GPUCOPY_STAGED)
        return SIZE_MAX;
    const size_t driver_us =
        cargo->rough_rows * driver_row_us + cargo->rough_bytes / driver_bytes_a_us;
    return size_min(driver_us / 2, longest_drain_us);
}

/* Pinning the whole ring takes milliseconds, so a part of the allowance is kept for small calls. */
static cudaError_t choose_ring(struct staging *staging, bool *claimed)
{
    struct gpucopy *copier = staging->call->copier;
    const size_t allowed = copier->options.staging_bytes / (16 * KIB) * (16 * KIB);
    const size_t small = allowed / small_ring_share;
    const bool is_small = staging->cargo->rough_bytes <= small;
    struct ring *ring = staging->ring = is_small ? &copier->small_ring : &copier->large_ring;
    TRY(gcp_ring_open(ring, is_small ? small : allowed - small));
    TRY(gcp_ring_claim(ring, staging->call->stream, patience_us(staging->cargo), claimed));

    staging->first_flight = ring->takeoffs;
    const bool wraps = ring->head % ring->bytes + staging->cargo->rough_bytes > ring->bytes;
    return ring->landings == ring->takeoffs && (wraps || staging->threads == 1)
               ? gcp_ring_drain(ring)
               : cudaSuccess;
}

static void size_tasks(struct staging *staging)
{
    const struct cargo *cargo = staging->cargo;
    staging->task_bytes = staging->threads > 1 ? least_task_bytes : most_task_bytes;
    while (staging->task_bytes < most_task_bytes &&
           staging->task_bytes * tasks_a_thread * staging->threads < cargo->rough_bytes)
        staging->task_bytes *= 2;
    while (staging->task_bytes > staging->ring->bytes / 2)
        staging->task_bytes /= 2;
}

/* A thread is quickest when it streams past its cache, and the engine is slow to reach lines that
 * are still there. But then each byte of an upload crosses the host's memory three times, and with
 * many threads that is the limit. So those leave the ring in the caches, for the kernel to read. */
static void choose_stores(struct staging *staging)
{
    const struct cargo *cargo = staging->cargo;
    const bool small_rows = cargo->rough_bytes < cargo->rough_rows * small_row_bytes;
    staging->stays_cached = staging->uploads && staging->threads >= least_caching_threads &&
                            cargo->rough_bytes >= least_cached_bytes && !small_rows &&
                            cargo->scatters_at_full_speed && !is_gentle(staging->call);
    staging->job.streams = staging->threads > 1 && !staging->stays_cached;
    staging->job.gathers = staging->job.streams && staging->uploads && small_rows;
}

/* Unpacking keeps up with the link on fewer threads than packing, and more gain nothing. */
static size_t threads_for(size_t work, bool uploads)
{
    const size_t threads = size_min(work / thread_bytes, ample_threads);
    return size_max(size_max(threads, uploads ? work / extra_thread_bytes : 0), 1);
}

cudaError_t gcp_staged_copy(struct cargo *cargo, bool *staged)
{
    struct call *call = cargo->call;
    struct gpucopy *copier = call->copier;
    if (!copier->options.threads)
        copier->options.threads = (int)size_min(gcp_usable_processors(""), most_default_threads);
    const size_t most_threads = (size_t)copier->options.threads;
    const size_t work = cargo->rough_bytes + cargo->rough_rows * row_cost_bytes;
    struct staging staging = {
        .job.cargo = cargo,
        .cargo = cargo,
        .call = call,
        .uploads = is_upload(call),
        .threads = size_min(threads_for(work, is_upload(call)), most_threads),
    };
    TRY(choose_ring(&staging, staged));
    if (!*staged)
        return cudaSuccess;
    copier->method = GPUCOPY_STAGED;

    if (!copier->workers)
        TRY(gcp_workers_create(&copier->workers, most_threads - 1));
    staging.workers = copier->workers;
    size_tasks(&staging);
    choose_stores(&staging);
    if (takes_two_streams(&staging))
        TRY(gcp_side_fork(call));
    TRY(gcp_workers_begin(staging.workers, staging.threads - 1, do_task, &staging.job,
                          &staging.first));
    staging.planned = staging.released = staging.finished = staging.sent = staging.first;

    const cudaError_t status = run(&staging);
    if (status)
        abandon(&staging);
    return status;
}
