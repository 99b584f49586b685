#include "suites/managed/host_side.h"

#include "suites/common/threads.h"

#include <string.h>

static uint32_t key_of(const struct managed_job *job, size_t region)
{
    return (uint32_t)random_at(random_at(job->seed, job->exchange), region);
}

/* Cheap enough to vectorise, so that writing is bound by memory as a real producer's would be. */
static float input_at(uint32_t key, size_t index)
{
    const uint32_t bits = ((uint32_t)index + key) * 0x9E3779B1U;
    return (float)(int32_t)((bits ^ bits >> 15) & 0xFFFF);
}

static int team_for(const struct managed_job *job, size_t bytes)
{
    return (int)size_min(size_max(bytes / (512 * KIB), 1), (size_t)job->threads);
}

/* In floats. Threads take shares as they come free: with one each, a core that is slowed by another
 * guest of the host would double the time of the phase, for as long as that guest stays. */
static size_t share(const struct managed_job *job, size_t bytes)
{
    enum { SHARES_A_THREAD = 8 };
    const size_t shares = (size_t)team_for(job, bytes) * SHARES_A_THREAD;
    return size_round_up(bytes / sizeof(float) / shares + 1, FIELD_PAGE_FLOATS);
}

void host_write_inputs(const struct managed_job *job)
{
    for (size_t r = 0; r < job->input_count * job->call.shape.parts; r++) {
        float *floats = job->regions[r].host;
        const size_t bytes = job->regions[r].bytes, count = bytes / sizeof *floats;
        const uint32_t key = key_of(job, r);
#pragma omp parallel for simd num_threads(team_for(job, bytes)) schedule(dynamic, share(job, bytes))
        for (size_t i = 0; i < count; i++)
            floats[i] = input_at(key, i);
    }
}

static uint32_t bits_of(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

void host_read_result(struct managed_job *job)
{
    uint64_t sum = 0;
    for (size_t part = 0; part < job->call.shape.parts; part++) {
        const struct region *region = &job->outputs[part];
        const float *floats = region->host;
        const size_t bytes = region->read_bytes, count = bytes / sizeof *floats;
#pragma omp parallel for simd num_threads(team_for(job, bytes)) schedule(dynamic, share(job, bytes)) reduction(+ : sum)
        for (size_t i = 0; i < count; i++)
            sum += bits_of(floats[i]);
    }
    job->checksum = sum;
}

static void write_each_page(const struct managed_job *job, const struct region *region, bool keep)
{
    const size_t step = FIELD_PAGE_FLOATS * sizeof(float), last = region->bytes - 1;

    /* The last byte too, as a region need not start where a page does. */
#pragma omp parallel for num_threads(team_for(job, region->bytes))
    for (size_t at = 0; at < last + step; at += step) {
        volatile unsigned char *byte = (unsigned char *)region->host + size_min(at, last);
        *byte = keep ? *byte : 0;
    }
}

void host_populate(const struct managed_job *job, const struct region *region)
{
    /* Reading first would fault twice: for the system's page of zeros, and for a copy of it. */
    write_each_page(job, region, false);
}

void host_touch(const struct managed_job *job, const struct region *region)
{
    write_each_page(job, region, true);
}

/* Adds what the host should have read of this page to `*checksum`. */
static bool page_is_right(const struct managed_job *job, size_t number, uint64_t *checksum)
{
    const struct field_shape shape = job->call.shape;
    const struct field_page page = field_page_at(shape, number);
    const bool visited =
        managed_visits_before(shape, number + 1) > managed_visits_before(shape, number);
    const bool adds = job->call.kernel == FIELD_ADD;
    const uint32_t a = key_of(job, page.part), b = key_of(job, shape.parts + page.part);
    const float *floats = job->outputs[page.part].host;
    const size_t read_count = job->outputs[page.part].read_bytes / sizeof *floats;

    uint32_t differences = 0;
    uint64_t sum = 0;
    for (size_t i = page.first; i < page.first + page.count; i++) {
        const float result = input_at(a, i) + (adds ? input_at(b, i) : FIELD_KELVIN);
        const uint32_t right = visited ? bits_of(result) : UINT32_MAX;
        differences |= right ^ bits_of(floats[i]);
        sum += i < read_count ? right : 0;
    }
    *checksum += sum;
    return differences == 0;
}

bool host_check_result(struct trial *t, const struct managed_job *job)
{
    const size_t pages = job->call.shape.parts * job->call.shape.part_pages;
    size_t wrong = SIZE_MAX;
    uint64_t checksum = 0;
#pragma omp parallel for num_threads(threads_for(job->bytes, job->host_threads)) reduction(min : wrong) reduction(+ : checksum)
    for (size_t page = 0; page < pages; page++)
        if (!page_is_right(job, page, &checksum))
            wrong = size_min(wrong, page);

    FOR_EACH (r, job->outputs, job->call.shape.parts)
        threads_evict(r->host, r->bytes, job->host_threads);

    if (wrong != SIZE_MAX)
        return trial_fail(t, "wrong data: in page %zu of the result's %zu", wrong, pages);
    return checksum == job->checksum ||
           trial_fail(t, "wrong data: the host read the result before it was there");
}
