#include "suites/alloc/room.h"

#include "analysis/memory.h"
#include "base/units.h"
#include "measure/host.h"
#include "suites/common/driver.h"

bool room_sufficed(struct trial *t, cudaError_t status, size_t index)
{
    const struct alloc_job *job = trial_job(t);
    if (status != cudaErrorMemoryAllocation)
        return true;
    /* The recorded program made these calls once, so it never ran with the cache that they leave
     * behind. */
    if (job->replays && job->uses > 0)
        return trial_skip(t, MEMORY_FIT_ONCE ", in %s, but not when they are repeated for timing",
                          units_bytes(job->census.peak - job->census.before).text);
    if (index == ALL_BUFFERS)
        return trial_skip(t, MEMORY_RAN_OUT " for its one block");
    return trial_skip(t, MEMORY_RAN_OUT " at allocation %s of %s, of %s",
                      units_count((double)index + 1).text,
                      units_count((double)job->life.count).text,
                      units_bytes((double)job->life.buffers[index].bytes).text);
}

bool room_for_all(struct trial *t, size_t bytes)
{
    if (!trial_is_census(t))
        return true;
    const struct alloc_job *job = trial_job(t);
    size_t free_bytes, total_bytes;
    if (job->pinned)
        free_bytes = host_available_bytes("");
    else
        CHECK(cudaMemGetInfo(&free_bytes, &total_bytes));
    bytes = size_round_up(bytes, DRIVER_PAGE_BYTES);
    if (bytes > free_bytes)
        return trial_skip(t, MEMORY_RAN_OUT ": it needs %s, and %s is free",
                          units_bytes((double)bytes).text, units_bytes((double)free_bytes).text);
    return room_within_limit(t, (double)bytes);
}

bool room_within_limit(struct trial *t, double reserved_bytes)
{
    const struct alloc_job *job = trial_job(t);
    /* The driver's own tables for the memory are counted with it, and may take another page. */
    return !job->limit_bytes || reserved_bytes <= (double)job->limit_bytes + MEMORY_GRANULE_BYTES ||
           trial_skip(t, MEMORY_RAN_OUT ": it needs %s, and the limit is %s",
                      units_bytes(reserved_bytes).text, units_bytes((double)job->limit_bytes).text);
}
