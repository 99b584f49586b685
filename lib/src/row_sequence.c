#include "row_sequence.h"

static char *on_host(const struct row_job *job, struct cursor at)
{
    return row_at(&job->sides[host_side(job->call)], at.item) + at.offset;
}

static cudaError_t measure(struct sequence *sequence, struct cursor *cursor, size_t most,
                           enum side side, size_t *bytes, char **start)
{
    const struct row_job *job = ((struct row_sequence *)sequence)->job;
    const size_t at = cursor->item * job->bytes + cursor->offset;
    *start = side == host_side(job->call) ? on_host(job, *cursor) : NULL;
    *bytes = size_min(most, job->count * job->bytes - at);
    *cursor = (struct cursor){(at + *bytes) / job->bytes, (at + *bytes) % job->bytes};
    return cudaSuccess;
}

static cudaError_t scatter(struct sequence *sequence, const struct task *task)
{
    struct row_sequence *own = (struct row_sequence *)sequence;
    const struct row_job *job = own->job;
    struct lookup *lookup = &own->mover.lookup;
    const bool uploads = is_upload(job->call);
    const uint64_t first = (uintptr_t)task->staged, end = first + task->bytes;
    lookup->final_offset = uploads ? 0 : (uintptr_t)on_host(job, task->start) - first;

    struct cursor at = task->start;
    for (uint64_t staged = first; staged < end; at = (struct cursor){at.item + 1, 0}) {
        const uint64_t device = row_for_kernel(job, uploads ? &lookup->to : &lookup->from,
                                               uploads ? TO : FROM, at.item) +
                                at.offset;
        const size_t bytes = size_min(job->bytes - at.offset, end - staged);
        TRY(mover_add(&own->mover, uploads ? device : staged, uploads ? staged : device, bytes));
        staged += bytes;
    }
    return cudaSuccess;
}

static cudaError_t launch(struct sequence *sequence)
{
    return gcp_mover_flush(&((struct row_sequence *)sequence)->mover);
}

void gcp_row_sequence_start(struct row_sequence *own, const struct row_job *job,
                            struct lookup lookup)
{
    own->sequence = (struct sequence){job->call, job->count, measure, NULL, scatter, launch};
    own->job = job;
    gcp_mover_start(&own->mover, job->call, job->count);
    *(is_upload(job->call) ? &lookup.from : &lookup.to) = (struct pool){0};
    own->mover.lookup = lookup;
}
