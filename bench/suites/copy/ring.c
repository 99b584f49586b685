#include "suites/copy/ring.h"

#include "base/clock.h"
#include "suites/common/cpu.h"
#include "suites/common/pages.h"
#include "suites/copy/stores.h"

#include <omp.h>
#include <stdatomic.h>

enum {
    MOST_IN_FLIGHT = 3,
    TRANSFERS_A_LAP = 8,
    TASKS_A_THREAD = 4,
    THREADS_TO_SPARE_ONE = 4, /* with fewer, the thread that drives the link also packs */
    LAPS_TO_GET_AHEAD = 4,
};

static const size_t least_slot_bytes = 32 * KIB, most_slot_bytes = 128 * KIB;

/* A count of tasks on a cache line of its own, wherever the struct around it starts. */
struct group_by {
    char before[64];
    atomic_size_t tasks;
    char after[56];
};

struct ring {
    struct staging staging;
    struct pages pages;
    size_t slot_bytes, slots, tasks;
    int threads;
    bool downloads;
    struct store_trials store_trials;
    atomic_bool failed;

    /* How far each side may run ahead of the other: the whole ring for the one that fills it. */
    size_t host_lead, link_lead;

    struct group_by *finished; /* for each slot, its latest finished task plus one */
    struct group_by claimed, landed;

    /* The driving thread's own. */
    size_t exchanged, issued, takeoffs, landings;
    struct {
        cudaEvent_t event;
        size_t end;
    } flights[MOST_IN_FLIGHT];
};

static bool pin(struct trial *t, struct ring *ring, char **host, size_t bytes)
{
    if (bytes < 2 * MIB || !trial_device(t)->can_register)
        return own_memory(t, MEMORY_PINNED, host, bytes);
    trial_defer(t, pages_release, &ring->pages);
    const bool pinned = pages_pin(t, &ring->pages, bytes, true, ring->threads);
    *host = ring->pages.host;
    return pinned;
}

struct ring *ring_open(struct trial *t)
{
    const struct copy_job *job = trial_job(t);
    struct ring *ring = trial_memory(t, 1, sizeof *ring);
    ring->slot_bytes = least_slot_bytes;
    while (ring->slot_bytes < most_slot_bytes &&
           ring->slot_bytes * TASKS_A_THREAD * (size_t)job->threads < job->bytes)
        ring->slot_bytes *= 2;
    ring->tasks = size_divide_up(job->bytes, ring->slot_bytes);
    ring->slots = size_min(size_max(ring->tasks, 1), RING_MOST_BYTES / ring->slot_bytes);
    ring->threads = ring->tasks < TASKS_A_THREAD ? 1 : job->threads;
    ring->downloads = !copy_is_upload(job);
    ring->host_lead = ring->downloads ? 0 : ring->slots;
    ring->link_lead = ring->downloads ? ring->slots : 0;
    ring->finished = trial_memory(t, ring->slots, sizeof *ring->finished);

    for (size_t i = 0; i < MOST_IN_FLIGHT; i++)
        if (!own_event(t, &ring->flights[i].event))
            return NULL;
    char *host;
    const size_t bytes = ring->slots * ring->slot_bytes;
    if (!pin(t, ring, &host, bytes))
        return NULL;
    staging_open(t, &ring->staging, host, bytes, ring->tasks);

    /* The link is slow to reach lines that are still in a worker's cache. A long download pushes
     * them out by itself. */
    ring->staging.bypass_cache = ring->threads > 1;
    ring->staging.evict_when_read = ring->threads > 1 && ring->downloads && bytes < RING_MOST_BYTES;
    return ring;
}

static size_t bytes_of(const struct ring *ring, size_t first_task, size_t tasks)
{
    return size_min(tasks * ring->slot_bytes,
                    ring->staging.job->bytes - first_task * ring->slot_bytes);
}

/* Does one task, if one can start. */
static bool work(struct ring *ring)
{
    size_t task = ring->claimed.tasks;
    if (task >= size_min(ring->tasks, ring->landed.tasks + ring->host_lead))
        return false;
    if (atomic_compare_exchange_weak(&ring->claimed.tasks, &task, task + 1)) {
        staging_exchange(&ring->staging, task * ring->slot_bytes, bytes_of(ring, task, 1));
        ring->finished[task % ring->slots].tasks = task + 1;
    }
    return true;
}

static bool note_landing(struct trial *t, struct ring *ring)
{
    if (ring->landings == ring->takeoffs)
        return true;
    const size_t oldest = ring->landings % MOST_IN_FLIGHT;
    const cudaError_t status = cudaEventQuery(ring->flights[oldest].event);
    if (status == cudaSuccess) {
        ring->landed.tasks = ring->flights[oldest].end;
        ring->landings++;
    }
    return status == cudaErrorNotReady || ACCEPT("cudaEventQuery", status);
}

/* How many tasks to send now. */
static size_t next_transfer(struct ring *ring)
{
    // NOLINTNEXTLINE(clang-analyzer-core.DivideZero): a ring has at least one slot
    while (ring->finished[ring->exchanged % ring->slots].tasks == ring->exchanged + 1)
        ring->exchanged++;

    const size_t in_flight = ring->takeoffs - ring->landings;
    const size_t ready = size_min(ring->tasks, ring->exchanged + ring->link_lead) - ring->issued;
    size_t full = size_min(ring->tasks - ring->issued, ring->slots - ring->issued % ring->slots);
    full = size_min(full, RING_MOST_BYTES / TRANSFERS_A_LAP / ring->slot_bytes);

    /* The workers wait for a download's first transfer, and the clock for its last's unpacking. */
    if (ring->downloads) {
        const size_t from_an_end = size_min(ring->issued, (ring->tasks - ring->issued) / 2);
        full = size_min(full, size_max(from_an_end, (size_t)ring->threads));
    }

    /* Each transfer costs the link a pause, so a short one leaves only to keep it from idling. */
    if (in_flight == MOST_IN_FLIGHT || (ready < full && in_flight >= MOST_IN_FLIGHT - 1))
        return 0;
    return size_min(ready, full);
}

static bool send_ready(struct trial *t, struct ring *ring)
{
    const size_t tasks = next_transfer(ring);
    if (tasks == 0)
        return true;
    if (!staging_transfer(t, &ring->staging, ring->issued * ring->slot_bytes,
                          bytes_of(ring, ring->issued, tasks)))
        return false;
    ring->issued += tasks;

    const size_t flight = ring->takeoffs++ % MOST_IN_FLIGHT;
    ring->flights[flight].end = ring->issued;
    if (ring->downloads || ring->issued < ring->tasks)
        CHECK(cudaEventRecord(ring->flights[flight].event, trial_stream(t)));
    return true;
}

static bool drive(struct trial *t, struct ring *ring, bool also_works)
{
    while ((ring->downloads ? ring->landed.tasks : ring->issued) < ring->tasks) {
        if (!note_landing(t, ring) || !send_ready(t, ring))
            return false;
        if (!also_works || !work(ring))
            cpu_relax();
    }
    return true;
}

static bool run(struct trial *t, struct ring *ring)
{
    if (!staging_start(t, &ring->staging))
        return false;
    ring->claimed.tasks = ring->landed.tasks = 0;
    ring->exchanged = ring->issued = ring->takeoffs = ring->landings = 0;
    for (size_t i = 0; i < ring->slots; i++)
        atomic_store_explicit(&ring->finished[i].tasks, 0, memory_order_relaxed);

#pragma omp parallel num_threads(ring->threads)
    {
        if (omp_get_thread_num() == 0 &&
            !drive(t, ring, omp_get_num_threads() < THREADS_TO_SPARE_ONE))
            ring->failed = true;
        while (ring->claimed.tasks < ring->tasks && !ring->failed)
            if (!work(ring))
                cpu_relax();
    }
    trial_count(t, COPY_COPIES, (double)ring->staging.copies);
    return !ring->failed;
}

bool ring_run(struct trial *t, struct ring *ring)
{
    if (ring->downloads || ring->tasks < LAPS_TO_GET_AHEAD * ring->slots)
        return run(t, ring);

    ring->staging.bypass_cache = stores_stream(&ring->store_trials);
    const double began_us = clock_us();
    const bool ran = run(t, ring);
    stores_note(&ring->store_trials, clock_us() - began_us);
    return ran;
}
