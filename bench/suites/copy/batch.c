#include "suites/copy/batch.h"

#include "lib/src/compat.h"
#include "suites/copy/job.h"

enum variant { PLAIN, MERGED, OVERLAPPING };

/* One call, for the pieces from `*next` on that fit. */
static bool copy_some(struct trial *t, enum variant variant, size_t *next, size_t *copies)
{
    const struct copy_job *job = trial_job(t);
    struct batch batch;
    batch_clear(&batch);
    for (size_t after = *next; after < job->count; *next = after) {
        const struct piece piece =
            variant == MERGED ? pieces_merge(job->pieces, job->count, &after, copy_is_separate(job))
                              : job->pieces[after++];
        if (piece.bytes > 0 && !batch_add(&batch, piece.to, piece.from, piece.bytes))
            break;
    }
    if (batch.count == 0)
        return true;
    *copies += batch.count;

    const cudaError_t status = batch_send(&batch, variant == OVERLAPPING, trial_stream(t));
    if (status == cudaErrorNotSupported || status == cudaErrorCallRequiresNewerDriver)
        return trial_skip(t, "needs CUDA 12.8 or later, in the build and in the driver");
    return ACCEPT("cudaMemcpyBatchAsync", status);
}

static bool run(struct trial *t, enum variant variant)
{
    const struct copy_job *job = trial_job(t);
    while (trial_next(t)) {
        size_t copies = 0;
        for (size_t next = 0; next < job->count;)
            if (!copy_some(t, variant, &next, &copies))
                return false;
        trial_count(t, COPY_COPIES, (double)copies);
    }
    return true;
}

bool batch_plain(struct trial *t)
{
    return run(t, PLAIN);
}

bool batch_merged(struct trial *t)
{
    return run(t, MERGED);
}

bool batch_overlapping(struct trial *t)
{
    return run(t, OVERLAPPING);
}
