#include "suites/copy/stage.h"

#include "suites/common/cpu.h"

static char *packed_on_device(const struct copy_job *job)
{
    return copy_is_upload(job) ? job->to.packed : job->from.packed;
}

bool stage_open(struct trial *t, struct stage *stage, char *host, size_t bytes, size_t transfers)
{
    const struct copy_job *job = trial_job(t);
    *stage = (struct stage){.job = job, .host = host, .bytes = size_max(bytes, 1)};
    if (packed_on_device(job))
        return true;
    CHECK(cudaHostGetDevicePointer((void **)&stage->mapped, host, 0));
    if (!mover_open(t, &stage->mover, job->count + transfers))
        return false;
    /* Between transfers come events, which must tell that all before them is done. */
    stage->mover.may_overlap &= transfers == 1;
    return true;
}

void stage_start(struct stage *stage)
{
    stage->copies = 0;
    if (!packed_on_device(stage->job))
        mover_start(&stage->mover);
}

void stage_exchange(const struct stage *stage, size_t offset, size_t bytes)
{
    const struct copy_job *job = stage->job;
    const bool upload = copy_is_upload(job);
    char *staged = stage->host + offset % stage->bytes;

    struct slice slice = slice_start(job->pieces, job->count, offset, bytes);
    for (struct piece part; slice_next(&slice, &part); staged += part.bytes) {
        char *to = upload ? staged : part.to;
        const char *from = upload ? part.from : staged;
        if (upload && slice.at < slice.end)
            cpu_prefetch(slice.piece[1].from, slice.piece[1].bytes);
        if (stage->bypass_cache)
            cpu_stream(to, from, part.bytes);
        else
            memcpy(to, from, part.bytes);
    }
    if (stage->evict_when_read)
        cpu_evict(staged - bytes, bytes);
    if (stage->bypass_cache)
        cpu_fence();
}

bool stage_transfer(struct trial *t, struct stage *stage, size_t offset, size_t bytes)
{
    const struct copy_job *job = stage->job;
    const bool upload = copy_is_upload(job);
    if (packed_on_device(job)) {
        char *device = packed_on_device(job) + offset, *host = stage->host + offset % stage->bytes;
        CHECK(cudaMemcpyAsync(upload ? device : host, upload ? host : device, bytes,
                              cudaMemcpyDefault, trial_stream(t)));
        stage->copies++;
        return true;
    }

    char *staged = stage->mapped + offset % stage->bytes;
    struct slice slice = slice_start(job->pieces, job->count, offset, bytes);
    for (struct piece part; slice_next(&slice, &part); staged += part.bytes) {
        part.to = upload ? part.to : staged;
        part.from = upload ? staged : part.from;
        if (!mover_add(t, &stage->mover, &part, 1))
            return false;
    }
    const bool launched = mover_launch(t, &stage->mover);
    stage->copies = stage->mover.launches;
    return launched;
}
