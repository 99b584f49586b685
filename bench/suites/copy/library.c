#include "suites/copy/library.h"

#include "suites/copy/in_place.h"

static cudaError_t release_copier(void *copier)
{
    return gpucopy_destroy(copier);
}

bool library_open(struct trial *t, struct gpucopy **copier, enum gpucopy_method method)
{
    /* `threads: all` is every core for `pipeline`, and else what a user of the library gets. */
    const struct copy_job *job = trial_job(t);
    const bool told = method == GPUCOPY_STAGED || trial_values(t)[COPY_THREADS].number;
    const struct gpucopy_options options = {
        .size = sizeof options, .method = method, .threads = told ? job->threads : 0};

    const cudaError_t status = gpucopy_create(copier, &options);
    if (status == cudaErrorInvalidValue)
        return trial_fail(t, "GPUCOPY_TUNING is not valid; `gpubench tune` prints a valid value");
    if (!ACCEPT("gpucopy_create", status))
        return false;
    trial_defer(t, release_copier, *copier);
    return true;
}

struct gpucopy_route library_route(const struct copy_job *job)
{
    static const enum gpucopy_memory kinds[] = {[MEMORY_PAGEABLE] = GPUCOPY_PAGEABLE,
                                                [MEMORY_PINNED] = GPUCOPY_PINNED,
                                                [MEMORY_DEVICE] = GPUCOPY_DEVICE};
    return (struct gpucopy_route){.to = kinds[job->to.kind], .from = kinds[job->from.kind]};
}

bool library_accept(struct trial *t, struct gpucopy *copier, const char *call, cudaError_t status)
{
    if (status == cudaErrorInvalidValue)
        return trial_fail(t, "%s: %s", call, gpucopy_explain(copier));
    size_t transfers;
    if (!ACCEPT(call, status))
        return false;
    CHECK(gpucopy_last_call(copier, NULL, &transfers));
    trial_count(t, COPY_COPIES, (double)transfers);
    return true;
}

/* With `in_place`, the pageable side has been pinned. */
static bool copy_pieces(struct trial *t, struct gpucopy *copier, const struct in_place *in_place)
{
    const struct copy_job *job = trial_job(t);
    struct gpucopy_route route = library_route(job);
    if (in_place)
        *(copy_is_upload(job) ? &route.from : &route.to) = GPUCOPY_PINNED;
    if (route.to == GPUCOPY_PAGEABLE)
        trial_leaves_no_work(t);

    while (trial_next(t)) {
        const struct gpucopy_piece *pieces =
            (const struct gpucopy_piece *)(in_place ? in_place_pieces(in_place) : job->pieces);
        if (!library_accept(t, copier, "gpucopy_pieces",
                            gpucopy_pieces(copier, route, pieces, job->count, trial_stream(t))))
            return false;
    }
    return true;
}

bool library_kernel(struct trial *t)
{
    const struct copy_job *job = trial_job(t);
    if (job->from.kind == MEMORY_PAGEABLE || job->to.kind == MEMORY_PAGEABLE)
        return trial_skip(t, "a kernel cannot access pageable memory");
    struct gpucopy *copier;
    return library_open(t, &copier, GPUCOPY_KERNEL) && copy_pieces(t, copier, NULL);
}

bool library_engine(struct trial *t)
{
    struct gpucopy *copier;
    return library_open(t, &copier, GPUCOPY_ENGINE) && copy_pieces(t, copier, NULL);
}

bool library_pipeline(struct trial *t)
{
    if (!copy_host_side(trial_job(t)))
        return trial_skip(t, "neither side is in host memory");
    struct gpucopy *copier;
    return library_open(t, &copier, GPUCOPY_STAGED) && copy_pieces(t, copier, NULL);
}

bool library_register(struct trial *t)
{
    struct in_place in_place;
    struct gpucopy *copier;
    return in_place_register(t, &in_place) && library_open(t, &copier, GPUCOPY_KERNEL) &&
           copy_pieces(t, copier, &in_place);
}

bool library_auto(struct trial *t)
{
    struct gpucopy *copier;
    return library_open(t, &copier, GPUCOPY_AUTO) && copy_pieces(t, copier, NULL);
}

bool library_gentle(struct trial *t)
{
    struct gpucopy *copier;
    if (!library_open(t, &copier, GPUCOPY_AUTO))
        return false;
    CHECK(gpucopy_set_aim(copier, GPUCOPY_GENTLE));
    return copy_pieces(t, copier, NULL);
}

/* A grid's faces, or equal rows at a fixed stride as one box. Returns how many, or 0. */
static size_t find_boxes(const struct copy_job *job, struct gpucopy_box boxes[COPY_MOST_BOXES])
{
    for (size_t i = 0; i < job->box_count; i++) {
        const struct box *box = &job->boxes[i];
        boxes[i] = (struct gpucopy_box){
            box->to,       box->from,           box->width,      box->height,          box->depth,
            box->to_pitch, box->to_slice_pitch, box->from_pitch, box->from_slice_pitch};
    }
    if (job->box_count)
        return job->box_count;

    const struct piece *first = job->pieces;
    *boxes = (struct gpucopy_box){first->to, first->from, first->bytes, job->count, 1};
    return !job->changing && !copy_is_separate(job) && first->bytes > 0 &&
           pieces_form_rows(first, job->count, &boxes->to_pitch, &boxes->from_pitch);
}

bool library_boxes(struct trial *t)
{
    const struct copy_job *job = trial_job(t);
    struct gpucopy_box boxes[COPY_MOST_BOXES];
    const size_t count = find_boxes(job, boxes);
    if (!count)
        return trial_skip(t, "needs pieces of one size at a fixed stride");
    struct gpucopy *copier;
    if (!library_open(t, &copier, GPUCOPY_AUTO))
        return false;
    if (job->to.kind == MEMORY_PAGEABLE)
        trial_leaves_no_work(t);

    while (trial_next(t))
        if (!library_accept(
                t, copier, "gpucopy_boxes",
                gpucopy_boxes(copier, library_route(job), boxes, count, trial_stream(t))))
            return false;
    return true;
}
