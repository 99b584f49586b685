#include "suites/alloc/census.h"

#include "base/memory.h"
#include "measure/host.h"
#include "suites/alloc/room.h"
#include "suites/alloc/streams.h"
#include "suites/common/driver.h"
#include "suites/common/own.h"
#include "suites/common/pattern.h"

#include <gpucopy.h>
#include <math.h>

/* The process's own heap moves a little, and shows in its resident size. */
static const double host_slack_bytes = MIB;

enum { MOST_TRIALS = 4 };

static bool in_use(struct trial *t, double *bytes)
{
    const struct alloc_job *job = trial_job(t);
    if (job->pinned) {
        *bytes = (double)host_resident_bytes();
        return true;
    }
    size_t free_bytes, total_bytes;
    CHECK(cudaMemGetInfo(&free_bytes, &total_bytes));
    *bytes = (double)(total_bytes - free_bytes);
    return true;
}

static struct census *census_of(struct trial *t)
{
    return &((struct alloc_job *)trial_job(t))->census;
}

size_t census_table_bytes(size_t buffers, size_t bytes)
{
    /* In pages of its own, which leaves the heap of small blocks empty. */
    return size_round_up(size_add(pattern_table_bytes(buffers, bytes), sizeof(uint64_t)),
                         DRIVER_PAGE_BYTES);
}

bool census_begin(struct trial *t)
{
    struct alloc_job *job = trial_job(t);
    struct census *census = &job->census;
    const struct census last = *census;
    *census = (struct census){.trials = last.repeats == trial_strategy(t) ? last.trials + 1 : 0};

    /* Taken now, since an allocator may leave nothing free. */
    if ((!job->pinned && !own_memory(t, MEMORY_DEVICE, &census->table,
                                     census_table_bytes(job->life.count, job->life.peak_bytes))) ||
        !in_use(t, &census->before))
        return false;
    census->before_all = census->trials ? last.before_all : census->before;
    return true;
}

bool census_checks_streams(const struct trial *t)
{
    const struct alloc_job *job = trial_job(t);
    return trial_is_census(t) && job->life.stream_count > 1 && job->census.trials == 0;
}

/* A replay's figure is that of the program that made the calls, and it made them once. */
static bool counts_this_use(const struct alloc_job *job)
{
    return !job->replays || job->uses == 0;
}

bool census_note_peak(struct trial *t)
{
    double bytes = 0;
    if (counts_this_use(trial_job(t)) && !in_use(t, &bytes))
        return false;
    census_of(t)->peak = fmax(census_of(t)->peak, bytes);
    return true;
}

bool census_note_retained(struct trial *t)
{
    /* A pool gives memory back when the stream is waited for. */
    CHECK(cudaStreamSynchronize(trial_stream(t)));
    return !counts_this_use(trial_job(t)) || in_use(t, &census_of(t)->after);
}

bool census_end(struct trial *t)
{
    struct alloc_job *job = trial_job(t);
    struct census *census = &job->census;
    double now;
    if (!in_use(t, &now))
        return false;

    /* A strategy that takes less than the buffers need has the rest from an earlier trial. */
    const double needed = (double)job->life.peak_bytes;
    const double start =
        census->peak - census->before < needed ? census->before_all : census->before;

    /* Figures that do not add up were disturbed: by another process on the device, or by what CUDA
     * or a library sets up on first iteration. */
    const bool sound = fabs(now - census->before) <= (job->pinned ? host_slack_bytes : 0) &&
                       census->peak - start >= needed;
    if (census_checks_streams(t) || (!sound && census->trials + 1 < MOST_TRIALS)) {
        census->repeats = trial_strategy(t);
        trial_repeat(t);
        return true;
    }
    trial_count(t, ALLOC_RESERVED, sound ? census->peak - start : NAN);
    trial_count(t, ALLOC_RETAINED, sound ? fmax(census->after - start, 0) : NAN);
    return !sound || room_within_limit(t, census->peak - start);
}

/* Memory of another kind may be far quicker to get, and may fault where it is tried. */
static bool check_buffer(struct trial *t, const struct buffer *buffer, size_t index)
{
    static const char *const kinds[] = {
        [GPUCOPY_PAGEABLE] = "pageable", [GPUCOPY_PINNED] = "pinned", [GPUCOPY_DEVICE] = "device"};
    const struct alloc_job *job = trial_job(t);
    if (!buffer->address)
        return trial_fail(t, "wrong data: buffer %zu is null", index + 1);
    const enum gpucopy_memory wanted = job->pinned ? GPUCOPY_PINNED : GPUCOPY_DEVICE;
    enum gpucopy_memory kind = wanted;
    if (trial_strategy(t)->plugged)
        CHECK(gpucopy_memory_of(buffer->address, &kind, NULL));
    return kind == wanted || trial_fail(t, "wrong data: buffer %zu is %s memory, not %s", index + 1,
                                        kinds[kind], kinds[wanted]);
}

bool census_try_buffers(struct trial *t)
{
    const struct alloc_job *job = trial_job(t);
    for (size_t i = 0; i < job->life.count; i++)
        if (job->life.buffers[i].held && !check_buffer(t, &job->life.buffers[i], i))
            return false;

    struct pattern pattern = {
        .on_device = !job->pinned, .threads = job->host_threads, .device_table = job->census.table};
    FOR_EACH (buffer, job->life.buffers, job->life.count)
        if (buffer->held)
            pattern_add(&pattern, buffer->address, pattern.bytes, buffer->bytes);
    uint64_t wrong = SPAN_INTACT;
    const bool applied = streams_join_all(t) &&
                         pattern_apply(t, &pattern, SPAN_WRITE, job->seed, &wrong) &&
                         pattern_apply(t, &pattern, SPAN_CHECK, job->seed, &wrong);
    pattern_clear(&pattern);
    return applied &&
           (wrong == SPAN_INTACT ||
            trial_fail(t, "wrong data: the buffers overlap, or lose what is written to them"));
}
