#include "suites/copy/staging.h"

#include "suites/common/cpu.h"

static char *packed_on_device(const struct copy_job *job)
{
    const bool upload = copy_is_upload(job);
    if ((upload ? job->to : job->from).block_count > 1 ||
        !pieces_are_packed(job->pieces, job->count, upload))
        return NULL;
    return upload ? job->pieces->to : (char *)job->pieces->from;
}

void staging_open(struct trial *t, struct staging *staging, char *host, size_t bytes,
                  size_t transfers)
{
    const struct copy_job *job = trial_job(t);
    *staging = (struct staging){.job = job, .bytes = size_max(bytes, 1), .transfers = transfers};
    staging->host = host;
    staging->offsets = trial_memory(t, job->count, sizeof *staging->offsets);
}

static bool open_mover(struct trial *t, struct staging *staging)
{
    CHECK(cudaHostGetDevicePointer((void **)&staging->mapped, staging->host, 0));
    if (!mover_open(t, &staging->mover, staging->job->count + staging->transfers))
        return false;
    /* Between transfers come events, which must tell that all before them is done. */
    staging->mover.may_overlap &= staging->transfers == 1;
    return true;
}

bool staging_start(struct trial *t, struct staging *staging)
{
    const struct copy_job *job = staging->job;
    pieces_sum_up(job->pieces, job->count, staging->offsets);
    staging->packed = packed_on_device(job);
    staging->copies = 0;
    if (staging->packed)
        return true;
    if (!staging->mover.table && !open_mover(t, staging))
        return false;
    mover_start(&staging->mover);
    return true;
}

void staging_exchange(const struct staging *staging, size_t offset, size_t bytes)
{
    const struct copy_job *job = staging->job;
    const bool upload = copy_is_upload(job);
    char *staged = staging->host + offset % staging->bytes;

    struct slice slice = slice_start(job->pieces, staging->offsets, job->count, offset, bytes);
    for (struct piece part; slice_next(&slice, &part); staged += part.bytes) {
        char *to = upload ? staged : part.to;
        const char *from = upload ? part.from : staged;
        if (upload && slice.bytes > 0)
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
    if (staging->packed) {
        char *device = staging->packed + offset, *host = staging->host + offset % staging->bytes;
        CHECK(cudaMemcpyAsync(upload ? device : host, upload ? host : device, bytes,
                              cudaMemcpyDefault, trial_stream(t)));
        staging->copies++;
        return true;
    }

    char *staged = staging->mapped + offset % staging->bytes;
    struct slice slice = slice_start(job->pieces, staging->offsets, job->count, offset, bytes);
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
