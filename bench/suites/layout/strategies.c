#include "suites/common/own.h"
#include "suites/layout/loop.h"

enum { PADDED_ROW_BYTES = 128 };

static bool reserve(struct trial *t, void *pointer, size_t bytes)
{
    ((struct layout_job *)trial_job(t))->reserved_bytes += bytes;
    return own_memory(t, MEMORY_DEVICE, pointer, bytes);
}

/* Allocations of `block_rows` rows each, at the view's pitch. */
static bool place_blocks(struct trial *t, struct array *array, size_t block_rows)
{
    const size_t count = size_divide_up(array->rows, block_rows);
    array->block_rows = block_rows;
    array->blocks = trial_memory(t, count, sizeof *array->blocks);
    for (size_t i = 0; i < count; i++)
        if (!reserve(t, &array->blocks[i], array_rows_in_block(array, i) * array->view.pitch))
            return false;
    array->block_count = count;
    return true;
}

static bool place_flat(struct trial *t, struct array *array)
{
    if (!place_blocks(t, array, array->rows))
        return false;
    array->view.base = array->blocks[0];
    return true;
}

static bool transfer_blocks(struct trial *t, const struct array *array,
                            enum cudaMemcpyKind direction)
{
    const bool up = direction == cudaMemcpyHostToDevice;
    for (size_t i = 0; i < array->block_count; i++) {
        char *host = array->host + i * array->block_rows * array->row_bytes;
        CHECK(cudaMemcpyAsync(up ? array->blocks[i] : host, up ? host : array->blocks[i],
                              array_rows_in_block(array, i) * array->row_bytes, direction,
                              trial_stream(t)));
    }
    return true;
}

static bool linear(struct trial *t)
{
    return layout_loop(t, &(struct layout){place_flat, transfer_blocks});
}

static bool fits_a_pitch(struct trial *t, const struct array *array)
{
    return size_round_up(array->row_bytes, 512) <= trial_device(t)->max_pitch ||
           trial_skip(t, "a row is longer than the device's maximum pitch");
}

static struct cudaExtent extent_of(const struct array *array)
{
    return (struct cudaExtent){array->row_bytes, array->height, array->depth};
}

static bool place_pitched(struct trial *t, struct array *array)
{
    if (!fits_a_pitch(t, array))
        return false;
    struct cudaPitchedPtr memory;
    if (array->depth == 1)
        CHECK(cudaMallocPitch(&memory.ptr, &memory.pitch, array->row_bytes, array->height));
    else
        CHECK(cudaMalloc3D(&memory, extent_of(array)));
    trial_defer(t, cudaFree, memory.ptr);

    ((struct layout_job *)trial_job(t))->reserved_bytes += memory.pitch * array->rows;
    array->view = (struct array_view){.base = memory.ptr, .pitch = memory.pitch};
    array->blocks = &array->view.base;
    array->block_rows = array->rows;
    array->block_count = 1;
    return true;
}

static bool transfer_pitched(struct trial *t, const struct array *array,
                             enum cudaMemcpyKind direction)
{
    const struct cudaPitchedPtr host = {array->host, array->row_bytes, array->row_bytes,
                                        array->height};
    const struct cudaPitchedPtr device = {array->view.base, array->view.pitch, array->row_bytes,
                                          array->height};
    const struct cudaMemcpy3DParms copy = {
        .srcPtr = direction == cudaMemcpyHostToDevice ? host : device,
        .dstPtr = direction == cudaMemcpyHostToDevice ? device : host,
        .extent = extent_of(array),
        .kind = direction,
    };
    if (array->depth == 1)
        CHECK(cudaMemcpy2DAsync(copy.dstPtr.ptr, copy.dstPtr.pitch, copy.srcPtr.ptr,
                                copy.srcPtr.pitch, array->row_bytes, array->height, direction,
                                trial_stream(t)));
    else
        CHECK(cudaMemcpy3DAsync(&copy, trial_stream(t)));
    return true;
}

static bool pitched(struct trial *t)
{
    return layout_loop(t, &(struct layout){place_pitched, transfer_pitched});
}

static bool transfer_repitched(struct trial *t, const struct array *array,
                               enum cudaMemcpyKind direction)
{
    const struct layout_job *job = trial_job(t);
    const struct array_view flat = {.base = job->scratch, .pitch = array->row_bytes};
    cudaStream_t stream = trial_stream(t);
    if (direction == cudaMemcpyHostToDevice) {
        CHECK(cudaMemcpyAsync(flat.base, array->host, array->bytes, direction, stream));
        CHECK(launch_repitch(array->view, flat, array->row_bytes, array->rows, stream));
    } else {
        CHECK(launch_repitch(flat, array->view, array->row_bytes, array->rows, stream));
        CHECK(cudaMemcpyAsync(array->host, flat.base, array->bytes, direction, stream));
    }
    return true;
}

static bool repitch(struct trial *t)
{
    struct layout_job *job = trial_job(t);
    return reserve(t, &job->scratch, operands_largest_bytes(&job->operands)) &&
           layout_loop(t, &(struct layout){place_pitched, transfer_repitched});
}

static bool place_padded(struct trial *t, struct array *array)
{
    array->view.pitch = size_round_up(array->row_bytes, PADDED_ROW_BYTES);
    return fits_a_pitch(t, array) && place_flat(t, array);
}

static bool padded(struct trial *t)
{
    return layout_loop(t, &(struct layout){place_padded, transfer_pitched});
}

/* A kernel can read the table only if the table itself is on the device. */
static bool place_table(struct trial *t, struct array *array, char *const *pointers, size_t count)
{
    char **table;
    if (!reserve(t, &table, count * sizeof *table))
        return false;
    CHECK(cudaMemcpyAsync(table, pointers, count * sizeof *table, cudaMemcpyHostToDevice,
                          trial_stream(t)));
    array->view.table = table;
    return true;
}

static bool place_rows(struct trial *t, struct array *array)
{
    return place_blocks(t, array, 1) && place_table(t, array, array->blocks, array->rows);
}

static bool rows(struct trial *t)
{
    return layout_loop(t,
                       &(struct layout){place_rows, transfer_blocks, .rows_allocated_alone = true});
}

/* A table with a pointer to each row of the blocks. */
static bool place_table_of_rows(struct trial *t, struct array *array)
{
    char **pointers = trial_memory(t, array->rows, sizeof *pointers), **next = pointers;
    for (size_t block = 0; block < array->block_count; block++)
        for (size_t row = 0; row < array_rows_in_block(array, block); row++)
            *next++ = array->blocks[block] + row * array->row_bytes;
    return place_table(t, array, pointers, array->rows);
}

static bool place_rows_together(struct trial *t, struct array *array)
{
    return place_flat(t, array) && place_table_of_rows(t, array);
}

static bool rows_single(struct trial *t)
{
    return layout_loop(t, &(struct layout){place_rows_together, transfer_blocks});
}

static bool place_chunks(struct trial *t, struct array *array)
{
    const struct layout_job *job = trial_job(t);
    if (!place_blocks(t, array, size_divide_up(array->rows, job->chunks)))
        return false;

    /* gpubench_row knows only tables of rows, which keeps a division out of every kernel. */
    if (job->operands.plugged)
        return place_table_of_rows(t, array);
    array->view.chunk_rows = array->block_rows;
    return place_table(t, array, array->blocks, array->block_count);
}

static bool chunks(struct trial *t)
{
    return layout_loop(t, &(struct layout){place_chunks, transfer_blocks});
}

const struct strategy layout_strategies[] = {
    {"linear", "One cudaMalloc and one flat copy", linear, .look = {HUE_BLUE, MARKER_CIRCLE}},
    {"pitched", "cudaMallocPitch or cudaMalloc3D, with 2D or 3D copies", pitched,
     .look = {HUE_VERMILION, MARKER_SQUARE}},
    {"repitch", "Pitched memory, filled by a flat copy and a padding kernel", repitch,
     .look = {HUE_ORANGE, MARKER_OPEN_SQUARE}},
    {"padded", "cudaMalloc with rows padded to 128 bytes, and 2D or 3D copies", padded,
     .look = {HUE_GREEN, MARKER_TRIANGLE}},
    {"rows", "One allocation and copy per row, with a table of row pointers", rows,
     .look = {HUE_INDIGO, MARKER_OPEN_DIAMOND}},
    {"rows-single", "One flat allocation, with a table of row pointers", rows_single,
     .look = {HUE_PINK, MARKER_DIAMOND}},
    {"chunks", "A few large allocations, with a table of row pointers", chunks,
     .look = {HUE_SKY, MARKER_WEDGE}},
    {NULL},
};
