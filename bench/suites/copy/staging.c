#include "suites/copy/staging.h"

#include "suites/common/cpu.h"

static char *packed_on_device(const struct copy_job *job)
{
    return copy_is_upload(job) ? job->to.packed : job->from.packed;
}

bool staging_open(struct trial *t, struct staging *staging, char *host, size_t bytes,
                  size_t transfers)
{
    const struct copy_job *job = trial_job(t);
    *staging = (struct staging){.job = job, .host = host, .bytes = size_max(bytes, 1)};
    if (packed_on_device(job))
        return true;
    CHECK(cudaHostGetDevicePointer((void **)&staging->mapped, host, 0));
    if (!mover_open(t, &staging->mover, job->count + transfers))
        return false;
    /* Between transfers come events, which must tell that all before them is done. */
    staging->mover.may_overlap &= transfers == 1;
    return true;
}

void staging_start(struct staging *staging)
{
    staging->copies = 0;
    if (!packed_on_device(staging->job))
        mover_start(&staging->mover);
}

void staging_exchange(const struct staging *staging, size_t offset, size_t bytes)
{
    const struct copy_job *job = staging->job;
    const bool upload = copy_is_upload(job);
    char *staged = staging->host + offset % staging->bytes;

    struct slice slice = slice_start(job->pieces, job->count, offset, bytes);
    for (struct piece part; slice_next(&slice, &part); staged += part.bytes) {
        char *to = upload ? staged : part.to;
        const char *from = upload ? part.from : staged;
        if (upload && slice.at < slice.end)
            cpu_prefetch(slice.piece[1].from, slice.piece[1].bytes);
        if (staging->bypass_cache)
            cpu_stream(to, from, part.bytes);
        else
            memcpy(to, from, part.bytes);
    }
    if (staging->evict_when_read)
        cpu_evict(staged - bytes, bytes);
    if (staging->bypass_cache)
        cpu_fence();
}

bool staging_transfer(struct trial *t, struct staging *staging, size_t offset, size_t bytes)
{
    const struct copy_job *job = staging->job;
    const bool upload = copy_is_upload(job);
    if (packed_on_device(job)) {
        char *device = packed_on_device(job) + offset,
             *host = staging->host + offset % staging->bytes;
        CHECK(cudaMemcpyAsync(upload ? device : host, upload ? host : device, bytes,
                              cudaMemcpyDefault, trial_stream(t)));
        staging->copies++;
        return true;
    }

    char *staged = staging->mapped + offset % staging->bytes;
    struct slice slice = slice_start(job->pieces, job->count, offset, bytes);
    for (struct piece part; slice_next(&slice, &part); staged += part.bytes) {
        part.to = upload ? part.to : staged;
        part.from = upload ? staged : part.from;
        if (!mover_add(t, &staging->mover, &part, 1))
            return false;
    }
    const bool launched = mover_launch(t, &staging->mover);
    staging->copies = staging->mover.launches;
    return launched;
}
