/* Where the pieces lie on each side, and how much memory that takes. */
#include "base/random.h"
#include "suites/common/threads.h"
#include "suites/copy/job.h"

/* Before the first piece and after the last, where a side is one allocation. */
static const size_t guard_bytes = 4 * KIB;

struct placing {
    struct copy_job *job;
    struct copy_side *side;
    enum copy_layout layout;
    size_t run, gap;
    uint64_t guard_position;
    struct random random;
};

static size_t piece_count(const struct value *values)
{
    return values[COPY_SIZES].list ? values[COPY_SIZES].length : (size_t)values[COPY_COUNT].number;
}

static size_t nominal_bytes(const struct value *values, size_t piece)
{
    return (size_t)(values[COPY_SIZES].list ? values[COPY_SIZES].list[piece]
                                            : values[COPY_SIZE].number);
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

    for (size_t i = 0; i < job->count; i++) {
        job->pieces[i].offset = job->bytes;
        job->bytes += job->pieces[i].bytes;
    }
}

static size_t gap_total(const struct value *values, enum copy_layout layout)
{
    if (layout == COPY_CONTIGUOUS || layout == COPY_SEPARATE)
        return 0;
    return size_multiply((piece_count(values) - 1) / (size_t)values[COPY_RUN].number,
                         (size_t)values[COPY_GAP].number);
}

static void add_side(struct footprint *footprint, const struct value *values, size_t kind_param,
                     size_t layout_param)
{
    const size_t count = piece_count(values), payload = footprint->payload;
    const enum memory_kind kind = (enum memory_kind)values[kind_param].number;
    const enum copy_layout layout = (enum copy_layout)values[layout_param].number;

    size_t bytes = size_add(size_add(payload, gap_total(values, layout)), 2 * guard_bytes);
    if (layout == COPY_SEPARATE) /* the driver's rounding can double a block */
        bytes = size_add(size_multiply(bytes, 2), count * KIB);
    if (layout == COPY_SEPARATE || kind == MEMORY_PAGEABLE) /* for the ceiling */
        bytes = size_add(bytes, payload);

    const size_t table_bytes = pattern_table_bytes(2 * count, bytes);
    size_t *home = kind == MEMORY_DEVICE ? &footprint->device : &footprint->host;
    *home = size_add(*home, size_add(bytes, table_bytes));
    footprint->host = size_add(footprint->host, table_bytes);
}

struct footprint copy_footprint(const struct value *values)
{
    const size_t count = piece_count(values);
    struct footprint footprint = {0};
    if (values[COPY_SIZES].list)
        for (size_t i = 0; i < count; i++)
            footprint.payload = size_add(footprint.payload, nominal_bytes(values, i));
    else
        footprint.payload = size_multiply(count, nominal_bytes(values, 0));

    add_side(&footprint, values, COPY_FROM, COPY_FROM_LAYOUT);
    add_side(&footprint, values, COPY_TO, COPY_TO_LAYOUT);

    /* The list of pieces, a strategy's own list, and the buffer of `pack`. */
    footprint.host = size_add(footprint.host, 3 * count * sizeof(struct piece));
    if (values[COPY_FROM].number != values[COPY_TO].number)
        footprint.host = size_add(footprint.host, footprint.payload);
    if (values[COPY_CACHE].number == COPY_COLD && values[COPY_FROM].number == MEMORY_DEVICE)
        footprint.device = size_add(footprint.device, L2_ALLOWANCE_BYTES);
    return footprint;
}

static char *put_piece(struct placing *placing, size_t index, char *at, size_t block)
{
    struct piece *piece = &placing->job->pieces[index];
    if (placing->side == &placing->job->from) {
        piece->from = at;
        piece->from_block = (uint32_t)block;
    } else {
        piece->to = at;
        piece->to_block = (uint32_t)block;
    }
    pattern_add(&placing->side->pattern, at, piece->offset, piece->bytes);
    return at + piece->bytes;
}

static char *put_guard(struct placing *placing, char *at, size_t bytes)
{
    pattern_add(&placing->side->pattern, at, placing->guard_position, bytes);
    placing->guard_position += bytes;
    return at + bytes;
}

/* Without guards, so that neighbours can touch as they do in a real program. */
static bool place_separately(struct trial *t, struct placing *placing)
{
    struct copy_side *side = placing->side;
    for (size_t i = 0; i < side->block_count; i++) {
        struct block *block = &side->blocks[i];
        block->bytes = placing->job->pieces[i].bytes;
        if (!own_memory(t, side->kind, &block->base, block->bytes))
            return false;
        put_piece(placing, i, block->base, i);
    }
    return true;
}

static bool place_together(struct trial *t, struct placing *placing, size_t gap_bytes)
{
    const struct copy_job *job = placing->job;
    struct block *block = placing->side->blocks;
    block->bytes = job->bytes + gap_bytes + 2 * guard_bytes;
    if (!own_memory(t, placing->side->kind, &block->base, block->bytes))
        return false;

    const size_t runs = size_divide_up(job->count, placing->run);
    const bool shuffled = placing->layout == COPY_SHUFFLED && runs > 1;
    size_t *order = shuffled ? trial_memory(t, runs, sizeof *order) : NULL;
    if (shuffled)
        random_order(&placing->random, order, runs);

    char *at = put_guard(placing, block->base, guard_bytes);
    placing->side->packed = shuffled || gap_bytes ? NULL : at;
    for (size_t i = 0; i < runs; i++) {
        const size_t first = (shuffled ? order[i] : i) * placing->run;
        for (size_t k = first; k < size_min(first + placing->run, job->count); k++)
            at = put_piece(placing, k, at, 0);
        if (gap_bytes && i + 1 < runs)
            at = put_guard(placing, at, placing->gap);
    }
    put_guard(placing, at, guard_bytes);
    return true;
}

static bool place_side(struct trial *t, struct copy_job *job, struct copy_side *side,
                       const struct value *values, uint64_t seed)
{
    const bool is_source = side == &job->from;
    struct placing placing = {
        .job = job,
        .side = side,
        .layout = (enum copy_layout)values[is_source ? COPY_FROM_LAYOUT : COPY_TO_LAYOUT].number,
        .run = (size_t)values[COPY_RUN].number,
        .gap = (size_t)values[COPY_GAP].number,
        /* The sides' guards differ, or a copy that ran on into a gap would go unseen. */
        .guard_position = is_source ? SPAN_GUARDS : 2 * SPAN_GUARDS,
        .random = {.seed = random_at(seed, is_source)},
    };
    side->kind = (enum memory_kind)values[is_source ? COPY_FROM : COPY_TO].number;
    side->block_count = placing.layout == COPY_SEPARATE ? job->count : 1;
    side->blocks = trial_memory(t, side->block_count, sizeof *side->blocks);
    side->pattern =
        (struct pattern){.on_device = side->kind == MEMORY_DEVICE, .threads = host_threads("")};
    trial_defer(t, pattern_release, &side->pattern);
    if (placing.layout == COPY_SEPARATE)
        return place_separately(t, &placing);
    return place_together(t, &placing, gap_total(values, placing.layout));
}

bool copy_place(struct trial *t, struct copy_job *job, const struct value *values, uint64_t seed)
{
    job->count = piece_count(values);
    job->pieces = trial_memory(t, job->count, sizeof *job->pieces);
    size_pieces(job, values, &(struct random){.seed = seed});
    return place_side(t, job, &job->from, values, seed) &&
           place_side(t, job, &job->to, values, seed);
}
