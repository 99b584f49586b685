#include "suites/copy/batch.h"

#include "base/units.h"
#include "suites/common/compat.h"
#include "suites/copy/job.h"

/* Driver 580 crashes inside the call on 20,000 pinned pieces of mixed sizes. A call for this many
 * already takes long enough that making several costs nothing. */
enum { MOST_IN_A_BATCH = 1024 };

/* It has also lost the context on one batch of 12 MB in short uploads of mixed sizes. Such batches
 * end at about the most that has been seen to work. */
static const size_t most_short_bytes = 24 * KIB;
static const size_t most_ragged_bytes = 3328 * KIB;

enum variant { PLAIN, MERGED, OVERLAPPING };

/* One call, for the pieces from `*next` on that fit. */
static bool copy_some(struct trial *t, enum variant variant, size_t *next, size_t *copies)
{
    const struct copy_job *job = trial_job(t);
    void *to[MOST_IN_A_BATCH];
    const void *from[MOST_IN_A_BATCH];
    size_t bytes[MOST_IN_A_BATCH], filled = 0, short_bytes = 0;
    bool ragged = false;
    for (size_t after = *next; after < job->count && filled < MOST_IN_A_BATCH; *next = after) {
        const struct piece piece =
            variant == MERGED ? pieces_merge(job->pieces, job->count, &after, copy_is_separate(job))
                              : job->pieces[after++];
        to[filled] = piece.to;
        from[filled] = piece.from;
        bytes[filled] = piece.bytes;
        ragged |= piece.bytes > 0 && piece.bytes != bytes[0];
        if (ragged && short_bytes >= most_ragged_bytes)
            break;
        short_bytes += piece.bytes <= most_short_bytes ? piece.bytes : 0;
        filled += piece.bytes > 0;
    }
    if (filled == 0)
        return true;
    *copies += filled;

    const cudaError_t status =
        compat_memcpy_batch(to, from, bytes, filled, variant == OVERLAPPING, trial_stream(t));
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
