#include "suites/copy/prepare.h"

#include "measure/duplex.h"
#include "measure/neighbour.h"
#include "suites/common/cpu.h"
#include "suites/common/threads.h"
#include "suites/copy/faces.h"
#include "suites/copy/place.h"

static struct copy_side side_of(const struct value *values, enum copy_param memory, bool is_source)
{
    const bool is_from = memory == COPY_FROM;
    struct copy_side side = {
        .kind = (enum memory_kind)values[memory].number,
        .layout = (enum copy_layout)values[is_from ? COPY_FROM_LAYOUT : COPY_TO_LAYOUT].number,
        .is_source = is_source,
        .duplex = values[COPY_DUPLEX].number != 0,
    };
    if (values[memory].number == COPY_FROM_FILE) {
        side.kind = MEMORY_PAGEABLE;
        side.backing = SIDE_FILE;
    }
    if (!is_from && !is_source && values[COPY_TO_PAGES].number == COPY_FRESH)
        side.backing = SIDE_FRESH;
    return side;
}

/* The grid lies on the device. Within the device the faces leave it, and come back in reverse. */
static struct copy_side *grid_side(struct copy_job *job, bool reverse)
{
    if (copy_host_side(job))
        return copy_is_upload(job) ? &job->to : &job->from;
    return reverse ? &job->to : &job->from;
}

/* Fills in all of the job that takes no memory, and adds what the rest will take. */
static void outline(struct copy_job *job, const struct value *values, bool reverse,
                    struct footprint *footprint)
{
    *job = (struct copy_job){
        .from = side_of(values, reverse ? COPY_TO : COPY_FROM, true),
        .to = side_of(values, reverse ? COPY_FROM : COPY_TO, false),
        .changing = values[COPY_PIECES].number == COPY_CHANGING,
        .cold = values[COPY_CACHE].number == COPY_COLD,
    };
    if (values[COPY_FACES].given)
        faces_measure(job, grid_side(job, reverse), values, footprint);
    else
        place_measure(job, values, footprint);
    footprint->payload = size_add(footprint->payload, job->bytes);

    /* The list of pieces, a strategy's own lists, and the buffer of `pack`. */
    footprint->host =
        size_add(footprint->host, size_multiply(job->count, 5 * sizeof(struct piece)));
    if (copy_host_side(job))
        footprint->host = size_add(footprint->host, job->bytes);
    if (job->cold && !copy_is_upload(job))
        footprint->device = size_add(footprint->device, L2_ALLOWANCE_BYTES);
}

struct footprint copy_footprint(const struct value *values)
{
    struct footprint footprint = {
        .device = neighbour_allowance_bytes((enum neighbour_kind)values[COPY_BESIDE].number)};
    struct copy_job job;
    outline(&job, values, false, &footprint);
    if (values[COPY_DUPLEX].number)
        outline(&job, values, true, &footprint);
    return footprint;
}

/* The side's own memory where it can serve, so that the ceiling meets the same physical pages. */
static bool find_ceiling_buffer(struct trial *t, struct copy_side *side, size_t bytes)
{
    side->ceiling_buffer = side->blocks[0].base;
    if (side->kind != MEMORY_PAGEABLE && side->block_count == 1)
        return true;
    return own_memory(t, side->kind == MEMORY_DEVICE ? MEMORY_DEVICE : MEMORY_PINNED,
                      &side->ceiling_buffer, bytes);
}

static bool make_job(struct trial *t, struct copy_job *job, const struct value *values,
                     bool reverse, uint64_t seed)
{
    outline(job, values, reverse, &(struct footprint){0});
    job->threads = threads_chosen(&values[COPY_THREADS]);
    if (values[COPY_DUPLEX].number) /* the two directions share them */
        job->threads = (job->threads + 1) / 2;

    job->pieces = trial_memory(t, job->count, sizeof *job->pieces);
    if (values[COPY_FACES].given ? !faces_place(t, job, grid_side(job, reverse), values)
                                 : !place_pieces(t, job, values, seed))
        return false;
    if (job->cold && copy_is_upload(job) && !cpu_can_evict())
        return trial_skip(t, "this CPU's cache cannot be flushed");
    if (job->cold && !copy_is_upload(job) && !l2_open(t, &job->l2))
        return false;
    return find_ceiling_buffer(t, &job->from, job->bytes) &&
           find_ceiling_buffer(t, &job->to, job->bytes);
}

bool copy_prepare(struct trial *t, const struct value *values, uint64_t seed)
{
    struct copy_job *job = trial_job(t);
    if (!neighbour_open(t, (enum neighbour_kind)values[COPY_BESIDE].number) ||
        !make_job(t, job, values, false, seed))
        return false;
    if (!values[COPY_DUPLEX].number)
        return true;
    job->reverse = trial_memory(t, 1, sizeof *job->reverse);
    return make_job(t, job->reverse, values, true, random_at(seed, 0)) &&
           duplex_open(t, job->reverse);
}
