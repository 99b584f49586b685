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

/* Sets what is copied to the spot. On a grid's edge several faces bring it, and they must agree. */
static bool set_source(struct trial *t, const struct spot *spot, const char *byte)
{
    const struct copy_job *job = spot->job;
    const bool overlap = job->box_count > 1;
    FOR_EACH (piece, job->pieces + (overlap ? 0 : spot->piece), overlap ? job->count : 1) {
        const size_t offset = (uintptr_t)spot->to - (uintptr_t)piece->to;
        if (offset < piece->bytes &&
            !move_byte(t, &job->from, side_writable(&job->from, (char *)piece->from + offset),
                       byte))
            return false;
    }
    return true;
}

bool spot_change(struct trial *t, uint64_t chance)
{
    struct copy_job *own = trial_job(t);
    const struct copy_job *job = own->reverse && random_at(chance, 1) % 2 ? own->reverse : own;
    struct spot *spot = &own->spot;
    *spot = (struct spot){job->bytes ? job : NULL, .piece = chance % job->count};
    if (!spot->job)
        return true;
    while (job->pieces[spot->piece].bytes == 0)
        spot->piece = (spot->piece + 1) % job->count;
    const struct piece *piece = &job->pieces[spot->piece];
    const size_t offset = random_at(chance, 0) % piece->bytes;
    spot->to = piece->to + offset;

    /* Reading a fresh page would spare the strategy its fault. */
    char there = 0;
    if (!move_byte(t, &job->from, &spot->usual,
                   side_writable(&job->from, (char *)piece->from + offset)) ||
        (job->to.backing != SIDE_FRESH && !move_byte(t, &job->to, &there, spot->to)))
        return false;
    while (spot->changed == spot->usual || spot->changed == there)
        spot->changed++;
    return set_source(t, spot, &spot->changed);
}

bool spot_check(struct trial *t)
{
    const struct copy_job *own = trial_job(t);
    const struct spot *spot = &own->spot;
    char arrived;
    if (!spot->job)
        return true;
    if (!move_byte(t, &spot->job->to, &arrived, spot->to) || !set_source(t, spot, &spot->usual))
        return false;
    return arrived == spot->changed ||
           trial_fail(t, "%swrong data: a byte that changed in piece %zu was not copied again",
                      spot->job == own ? "" : "the opposite direction: ", spot->piece);
}
