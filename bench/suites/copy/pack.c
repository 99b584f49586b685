#include "suites/copy/pack.h"

#include "suites/copy/library.h"

struct packing {
    const struct copy_job *job;
    char *buffer;
    struct gpucopy *copier; /* for a device side that is scattered, with the list below */
    struct gpucopy_piece *parts;
};

static void exchange(const struct packing *packing)
{
    const bool upload = copy_is_upload(packing->job);
    char *packed = packing->buffer;
    FOR_EACH (piece, packing->job->pieces, packing->job->count) {
        memcpy(upload ? packed : piece->to, upload ? piece->from : packed, piece->bytes);
        packed += piece->bytes;
    }
}

static bool transfer_by_kernel(struct trial *t, struct packing *packing)
{
    const struct copy_job *job = packing->job;
    if (!packing->copier) {
        packing->parts = trial_memory(t, job->count, sizeof *packing->parts);
        if (!library_open(t, &packing->copier, GPUCOPY_KERNEL))
            return false;
    }
    const bool upload = copy_is_upload(job);
    char *packed = packing->buffer;
    for (size_t i = 0; i < job->count; packed += job->pieces[i++].bytes) {
        const struct piece *piece = &job->pieces[i];
        packing->parts[i] = (struct gpucopy_piece){upload ? piece->to : packed,
                                                   upload ? packed : piece->from, piece->bytes};
    }
    struct gpucopy_route route = library_route(job);
    *(upload ? &route.from : &route.to) = GPUCOPY_PINNED;
    return library_accept(
        t, packing->copier, "gpucopy_pieces",
        gpucopy_pieces(packing->copier, route, packing->parts, job->count, trial_stream(t)));
}

static bool transfer(struct trial *t, struct packing *packing)
{
    const struct copy_job *job = packing->job;
    const bool upload = copy_is_upload(job);
    if ((upload ? &job->to : &job->from)->block_count > 1 ||
        !pieces_are_packed(job->pieces, job->count, upload))
        return transfer_by_kernel(t, packing);

    CHECK(cudaMemcpyAsync(upload ? job->pieces->to : packing->buffer,
                          upload ? packing->buffer : job->pieces->from, job->bytes,
                          cudaMemcpyDefault, trial_stream(t)));
    trial_count(t, COPY_COPIES, 1);
    return true;
}

bool pack(struct trial *t)
{
    struct packing packing = {trial_job(t)};
    if (!copy_host_side(packing.job))
        return trial_skip(t, "neither side is in host memory");
    if (!own_memory(t, MEMORY_PINNED, &packing.buffer, packing.job->bytes))
        return false;
    const bool upload = copy_is_upload(packing.job);
    if (!upload)
        trial_leaves_no_work(t);

    while (trial_next(t)) {
        if (upload)
            exchange(&packing);
        if (!transfer(t, &packing))
            return false;
        if (!upload) {
            CHECK(cudaStreamSynchronize(trial_stream(t)));
            exchange(&packing);
        }
    }
    return true;
}
