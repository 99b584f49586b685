#include "suites/copy/job.h"

static bool move_byte(struct trial *t, const struct copy_side *side, char *to, const char *from)
{
    if (side->kind != MEMORY_DEVICE) {
        *to = *from;
        return true;
    }
    CHECK(cudaMemcpyAsync(to, from, 1, cudaMemcpyDefault, trial_stream(t)));
    CHECK(cudaStreamSynchronize(trial_stream(t)));
    return true;
}

bool spot_change(struct trial *t, uint64_t chance)
{
    struct copy_job *job = trial_job(t);
    struct spot *spot = &job->spot;
    *spot = (struct spot){.piece = chance % job->count};
    if (job->bytes == 0)
        return true;
    while (job->pieces[spot->piece].bytes == 0)
        spot->piece = (spot->piece + 1) % job->count;
    const struct piece *piece = &job->pieces[spot->piece];
    const size_t offset = random_at(chance, 0) % piece->bytes;
    spot->from = side_writable(&job->from, (char *)piece->from + offset);
    spot->to = piece->to + offset;

    /* Reading a fresh page would spare the strategy its fault. */
    char there = 0;
    if (!move_byte(t, &job->from, &spot->usual, spot->from) ||
        (job->to.backing != SIDE_FRESH && !move_byte(t, &job->to, &there, spot->to)))
        return false;
    while (spot->changed == spot->usual || spot->changed == there)
        spot->changed++;
    return move_byte(t, &job->from, spot->from, &spot->changed);
}

bool spot_check(struct trial *t)
{
    const struct copy_job *job = trial_job(t);
    const struct spot *spot = &job->spot;
    char arrived;
    if (!spot->from)
        return true;
    if (!move_byte(t, &job->to, &arrived, spot->to) ||
        !move_byte(t, &job->from, spot->from, &spot->usual))
        return false;
    return arrived == spot->changed ||
           trial_fail(t, "wrong data: a byte that changed in piece %zu was not copied again",
                      spot->piece);
}
