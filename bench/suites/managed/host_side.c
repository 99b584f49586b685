#include "suites/managed/host_side.h"

#include <string.h>

int host_team(const struct managed_job *job, size_t bytes)
{
    return (int)size_min(size_max(bytes / (512 * KIB), 1), (size_t)job->threads);
}

/* Threads take shares as they come free: with one each, a core that is slowed by another guest of
 * the host would double the time of the phase, for as long as that guest stays. */
size_t host_share(const struct managed_job *job, size_t bytes)
{
    enum { SHARES_A_THREAD = 8 };
    const size_t shares = (size_t)host_team(job, bytes) * SHARES_A_THREAD;
    return size_round_up(bytes / sizeof(float) / shares + 1, FIELD_PAGE_FLOATS);
}

uint64_t host_read_result(const struct managed_job *job)
{
    uint64_t sum = 0;
    FOR_EACH (region, job->outputs, job->output_count) {
        const uint32_t *words = region->host;
        const size_t bytes = region->read_bytes, count = bytes / sizeof *words;
#pragma omp parallel for simd num_threads(host_team(job, bytes)) schedule(dynamic, host_share(job, bytes)) reduction(+ : sum)
        for (size_t i = 0; i < count; i++)
            sum += words[i];
        uint32_t last = 0;
        memcpy(&last, words + count, bytes % sizeof last);
        sum += last;
    }
    return sum;
}

void host_populate(const struct managed_job *job, const struct region *region)
{
    const size_t step = FIELD_PAGE_FLOATS * sizeof(float), last = region->bytes - 1;

    /* The last byte too, as a region need not start where a page does. */
#pragma omp parallel for num_threads(host_team(job, region->bytes))
    for (size_t at = 0; at < last + step; at += step)
        ((volatile unsigned char *)region->host)[size_min(at, last)] = 0;
}
