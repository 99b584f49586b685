#include "suites/alloc/census.h"

#include "base/memory.h"
#include "measure/host.h"
#include "suites/common/driver.h"
#include "suites/common/pattern.h"

#include <gpucopy.h>
#include <math.h>

/* The process's own heap moves a little, and shows in its resident size. */
static const double host_slack_bytes = MIB;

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

bool census_begin(struct trial *t)
{
    *census_of(t) = (struct census){0};
    return in_use(t, &census_of(t)->before);
}

bool census_note_peak(struct trial *t)
{
    double bytes;
    if (!in_use(t, &bytes))
        return false;
    census_of(t)->peak = fmax(census_of(t)->peak, bytes);
    return true;
}

bool census_note_retained(struct trial *t)
{
    /* A pool gives memory back when the stream is waited for. */
    CHECK(cudaStreamSynchronize(trial_stream(t)));
    return in_use(t, &census_of(t)->after);
}

bool census_end(struct trial *t)
{
    const struct alloc_job *job = trial_job(t);
    const struct census *census = &job->census;
    double now;
    if (!in_use(t, &now))
        return false;

    /* Figures that do not add up were disturbed, on the device by another process. */
    const double reserved = census->peak - census->before;
    const double retained = census->after - now;
    const bool sound = fabs(now - census->before) <= (job->pinned ? host_slack_bytes : 0) &&
                       reserved >= (double)job->life.peak_bytes;
    trial_count(t, ALLOC_RESERVED, sound ? reserved : NAN);
    trial_count(t, ALLOC_RETAINED, sound ? fmax(retained, 0) : NAN);
    return true;
}

bool census_has_room(struct trial *t, size_t bytes)
{
    if (!trial_is_census(t))
        return true;
    const struct alloc_job *job = trial_job(t);
    size_t free_bytes, total_bytes;
    if (job->pinned)
        free_bytes = host_available_bytes("");
    else
        CHECK(cudaMemGetInfo(&free_bytes, &total_bytes));

    /* Beside it lies the table of census_try_buffers, or else a warm heap's block. */
    const size_t table_bytes = pattern_table_bytes(job->life.count, job->life.peak_bytes);
    bytes = size_add(size_round_up(bytes, DRIVER_PAGE_BYTES),
                     size_round_up(table_bytes, DRIVER_PAGE_BYTES));
    return trial_fits(t, job->pinned ? "host" : "device", bytes, free_bytes);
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
    struct pattern pattern = {.on_device = !job->pinned, .threads = job->host_threads};
    for (size_t i = 0; i < job->life.count; i++) {
        const struct buffer *buffer = &job->life.buffers[i];
        if (buffer->held && !check_buffer(t, buffer, i)) {
            pattern_release(&pattern);
            return false;
        }
        if (buffer->held)
            pattern_add(&pattern, buffer->address, pattern.bytes, buffer->bytes);
    }

    uint64_t wrong = SPAN_INTACT;
    const bool applied = pattern_apply(t, &pattern, SPAN_WRITE, job->seed, &wrong) &&
                         pattern_apply(t, &pattern, SPAN_CHECK, job->seed, &wrong);
    return ACCEPT("cudaFree", pattern_release(&pattern)) && applied &&
           (wrong == SPAN_INTACT ||
            trial_fail(t, "wrong data: the buffers overlap, or lose what is written to them"));
}
