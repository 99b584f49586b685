#include "suites/copy/place.h"

static size_t nominal_bytes(const struct value *values, size_t piece)
{
    return (size_t)(values[COPY_SIZES].list ? values[COPY_SIZES].list[piece]
                                            : values[COPY_SIZE].number);
}

static size_t gap_total(const struct copy_job *job, const struct copy_side *side)
{
    if (side->layout == COPY_CONTIGUOUS || side->layout == COPY_SEPARATE)
        return 0;
    return size_multiply((job->count - 1) / job->run, job->gap);
}

void place_measure(struct copy_job *job, const struct value *values, struct footprint *footprint)
{
    const struct value *sizes = &values[COPY_SIZES];
    job->run = (size_t)values[COPY_RUN].number;
    job->gap = (size_t)values[COPY_GAP].number;
    job->count = sizes->list ? sizes->length : (size_t)values[COPY_COUNT].number;
    job->bytes = sizes->list ? 0 : size_multiply(job->count, nominal_bytes(values, 0));
    for (size_t i = 0; sizes->list && i < job->count; i++)
        job->bytes = size_add(job->bytes, nominal_bytes(values, i));

    side_footprint(footprint, &job->from, size_add(job->bytes, gap_total(job, &job->from)),
                   2 * job->count, job->bytes);
    side_footprint(footprint, &job->to, size_add(job->bytes, gap_total(job, &job->to)),
                   2 * job->count, job->bytes);
}

/* Under `spread`, what one piece of a pair gains the other loses: the total stays as it is. */
static void size_pieces(struct copy_job *job, const struct value *values, struct random *random)
{
    for (size_t i = 0; i < job->count; i++)
        job->pieces[i].bytes = nominal_bytes(values, i);

    for (struct piece *pair = job->pieces; pair + 1 < job->pieces + job->count; pair += 2) {
        const size_t most = size_min(pair[0].bytes, pair[1].bytes) *
                            (size_t)values[COPY_SPREAD].number / SHARE_WHOLE;
        const size_t change = random_below(random, 2 * most + 1);
        pair[0].bytes = pair[0].bytes - most + change;
        pair[1].bytes = pair[1].bytes + most - change;
    }
    pieces_sum_up(job->pieces, job->count, job->offsets);
}

static char *put_piece(struct copy_job *job, struct copy_side *side, size_t index, char *at,
                       bool checked)
{
    struct piece *piece = &job->pieces[index];
    if (side->is_source)
        piece->from = at;
    else
        piece->to = at;
    return checked ? side_holds(side, at, job->offsets[index], piece->bytes) : at + piece->bytes;
}

static char *put_gap(struct copy_side *side, char *at, size_t bytes, bool checked)
{
    return checked ? side_guards(side, at, bytes) : at + bytes;
}

/* Without guards, so that allocations can be adjacent, as they do in a real program. */
static bool place_separately(struct trial *t, struct copy_job *job, struct copy_side *side)
{
    side_open(t, side, job->count);
    for (size_t i = 0; i < job->count; i++) {
        if (!side_allocate(t, side, i, job->pieces[i].bytes))
            return false;
        put_piece(job, side, i, side->blocks[i].base, true);
    }
    return true;
}

static void lay_out(struct copy_job *job, struct copy_side *side, struct random *random,
                    bool checked)
{
    const size_t runs = size_divide_up(job->count, job->run);
    const size_t gap = gap_total(job, side) ? job->gap : 0;
    if (side->order)
        random_order(random, side->order, runs);
    if (checked)
        side_forget(side);

    char *at = put_gap(side, side->blocks->base, SIDE_GUARD_BYTES, checked);
    for (size_t i = 0; i < runs; i++) {
        const size_t first = (side->order ? side->order[i] : i) * job->run;
        for (size_t k = first; k < size_min(first + job->run, job->count); k++)
            at = put_piece(job, side, k, at, checked);
        at = put_gap(side, at, i + 1 < runs ? gap : SIDE_GUARD_BYTES, checked);
    }
}

static bool place_side(struct trial *t, struct copy_job *job, struct copy_side *side, uint64_t seed)
{
    if (side->layout == COPY_SEPARATE)
        return place_separately(t, job, side);

    side_open(t, side, 1);
    if (!side_allocate(t, side, 0, job->bytes + gap_total(job, side) + 2 * SIDE_GUARD_BYTES))
        return false;
    if (side->layout == COPY_SHUFFLED)
        side->order = trial_memory(t, size_divide_up(job->count, job->run), sizeof *side->order);
    lay_out(job, side, &(struct random){.seed = random_at(seed, side->is_source)}, true);
    return true;
}

bool place_pieces(struct trial *t, struct copy_job *job, const struct value *values, uint64_t seed)
{
    job->offsets = trial_memory(t, job->count, sizeof *job->offsets);
    job->dealer = (struct random){.seed = seed};
    size_pieces(job, values, &job->dealer);
    return place_side(t, job, &job->from, seed) && place_side(t, job, &job->to, seed);
}

void place_again(struct copy_job *job, bool checked)
{
    if (job->from.order)
        lay_out(job, &job->from, &job->dealer, checked);
    if (job->to.order)
        lay_out(job, &job->to, &job->dealer, checked);
}
