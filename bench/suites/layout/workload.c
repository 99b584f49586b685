/* The layout suite's inputs, checks and ceiling. */
#include "suites/common/driver.h"
#include "suites/common/own.h"
#include "suites/common/threads.h"
#include "suites/layout/reference.h"

/* After the host's output. */
static const size_t guard_bytes = 4 * KIB;

static struct array array_of(size_t width, size_t height, size_t depth, size_t element)
{
    struct array array = {.row_bytes = size_multiply(width, element),
                          .height = height,
                          .depth = depth,
                          .rows = size_multiply(height, depth)};
    array.bytes = size_multiply(array.row_bytes, array.rows);
    return array;
}

static void shape_arrays(struct array *arrays, const struct value *values)
{
    const size_t width = (size_t)values[LAYOUT_WIDTH].number;
    const size_t height = (size_t)values[LAYOUT_HEIGHT].number;
    const size_t depth = (size_t)values[LAYOUT_DEPTH].number;
    const size_t element = element_bytes((enum element_type)values[LAYOUT_TYPE].number);
    const enum layout_kernel kernel = (enum layout_kernel)values[LAYOUT_KERNEL].number;

    arrays[OPERAND_A] = arrays[OPERAND_OUT] = array_of(width, height, depth, element);
    arrays[OPERAND_B] = kernel == LAYOUT_ADD ? arrays[OPERAND_A] : (struct array){0};
    if (kernel == LAYOUT_MATVEC) {
        arrays[OPERAND_B] = array_of(width, 1, 1, element);
        arrays[OPERAND_OUT] = array_of(arrays[OPERAND_A].rows, 1, 1, element);
    } else if (kernel == LAYOUT_TRANSPOSE) {
        arrays[OPERAND_OUT] = array_of(height, width, depth, element);
    }
}

/* In blocks of `block_rows`, with a table of them. */
static size_t bytes_in_blocks(const struct array *array, size_t block_rows)
{
    const size_t block_bytes = driver_block_bytes(size_multiply(array->row_bytes, block_rows));
    return size_multiply(size_add(block_bytes, sizeof(void *)),
                         size_divide_up(array->rows, size_max(block_rows, 1)));
}

/* The most of any strategy. No pitch is known to be wider than the block that a row would take. */
static size_t device_bytes(const struct array *array, size_t chunks)
{
    return size_max(bytes_in_blocks(array, 1),
                    bytes_in_blocks(array, size_divide_up(array->rows, chunks)));
}

struct footprint layout_footprint(const struct value *values)
{
    struct array arrays[OPERANDS];
    shape_arrays(arrays, values);

    const size_t chunks = (size_t)values[LAYOUT_CHUNKS].number;
    struct footprint footprint = {.device = L2_ALLOWANCE_BYTES};
    FOR_EACH (array, arrays, OPERANDS) {
        footprint.payload = size_add(footprint.payload, array->bytes);
        footprint.device = size_add(footprint.device, device_bytes(array, chunks));
        footprint.host = size_add(footprint.host, size_multiply(array->rows, 4 * sizeof(void *)));
    }
    /* The flat buffer of `repitch`; the expected result; the ceiling's pinned memory. */
    footprint.device = size_add(footprint.device, arrays[OPERAND_A].bytes);
    footprint.host =
        size_add(footprint.host, size_add(footprint.payload, arrays[OPERAND_OUT].bytes));
    if (values[LAYOUT_HOST].number == MEMORY_PAGEABLE)
        footprint.host = size_add(footprint.host, footprint.payload);
    return footprint;
}

static bool prepare(struct trial *t, const struct value *values, uint64_t seed)
{
    struct layout_job *job = trial_job(t);
    *job = (struct layout_job){
        .kernel = (enum layout_kernel)values[LAYOUT_KERNEL].number,
        .call = {.type = (enum element_type)values[LAYOUT_TYPE].number,
                 .code = (enum array_code)values[LAYOUT_CODE].number,
                 .width = (size_t)values[LAYOUT_WIDTH].number,
                 .height = (size_t)values[LAYOUT_HEIGHT].number,
                 .depth = (size_t)values[LAYOUT_DEPTH].number},
        .passes = (size_t)values[LAYOUT_PASSES].number,
        .chunks = (size_t)values[LAYOUT_CHUNKS].number,
        .bytes = layout_footprint(values).payload,
        .threads = host_threads(""),
        .seed = seed,
    };
    shape_arrays(job->arrays, values);

    const enum memory_kind kind = (enum memory_kind)values[LAYOUT_HOST].number;
    for (size_t i = 0; i < OPERANDS; i++) {
        struct array *array = &job->arrays[i];
        if (!own_memory(t, kind, &array->host, array->bytes + guard_bytes))
            return false;
        job->ceiling_host[i] = array->host;
        if (kind != MEMORY_PINNED &&
            !own_memory(t, MEMORY_PINNED, &job->ceiling_host[i], array->bytes))
            return false;
    }
    return own_memory(t, MEMORY_PAGEABLE, &job->expected, job->arrays[OPERAND_OUT].bytes) &&
           own_memory(t, MEMORY_DEVICE, &job->disturbed, sizeof *job->disturbed) &&
           l2_open(t, &job->l2);
}

static bool begin(struct trial *t)
{
    struct layout_job *job = trial_job(t);
    job->reserved_bytes = 0;
    for (size_t i = 0; i < OPERANDS; i++) {
        struct array *array = &job->arrays[i];
        array->view = (struct array_view){.pitch = array->row_bytes};
        array->block_count = 0;
    }
    return true;
}

static bool reset(struct trial *t, uint64_t seed)
{
    struct layout_job *job = trial_job(t);
    FOR_EACH (array, job->arrays, OPERANDS)
        for (size_t i = 0; i < array->block_count; i++)
            CHECK(cudaMemsetAsync(array->blocks[i], LAYOUT_POISON,
                                  array_rows_in_block(array, i) * array->view.pitch,
                                  trial_stream(t)));

    if (!job->filled || job->seed != seed) {
        job->seed = seed;
        job->filled = true;
        reference_make(job);
    }
    const struct array *out = &job->arrays[OPERAND_OUT];
    threads_fill(out->host, LAYOUT_POISON, out->bytes + guard_bytes, job->threads);
    CHECK(cudaStreamSynchronize(trial_stream(t)));
    return true;
}

static bool check_padding(struct trial *t, const struct layout_job *job, const struct array *array)
{
    if (array->view.pitch == array->row_bytes)
        return true;
    cudaStream_t stream = trial_stream(t);
    int disturbed;
    CHECK(cudaMemsetAsync(job->disturbed, 0, sizeof disturbed, stream));
    CHECK(launch_check_padding(array->view, array->row_bytes, array->rows, LAYOUT_POISON,
                               job->disturbed, stream));
    CHECK(cudaMemcpyAsync(&disturbed, job->disturbed, sizeof disturbed, cudaMemcpyDefault, stream));
    CHECK(cudaStreamSynchronize(stream));
    return !disturbed || trial_fail(t, "wrong data: it wrote into the padding");
}

static bool check(struct trial *t)
{
    const struct layout_job *job = trial_job(t);
    const struct array *out = &job->arrays[OPERAND_OUT];
    const size_t wrong = threads_compare(out->host, job->expected, out->bytes, job->threads);
    if (wrong < out->bytes)
        return trial_fail(t, "wrong data: at element %zu of row %zu",
                          wrong % out->row_bytes / element_bytes(job->call.type),
                          wrong / out->row_bytes);
    for (size_t i = 0; i < guard_bytes; i++)
        if ((unsigned char)out->host[out->bytes + i] != LAYOUT_POISON)
            return trial_fail(t, "wrong data: it wrote past the end of the result");
    FOR_EACH (array, job->arrays, OPERANDS)
        if (!check_padding(t, job, array))
            return false;
    return true;
}

static bool check_inputs(struct trial *t)
{
    return reference_inputs_intact(trial_job(t)) ||
           trial_fail(t, "wrong data: it changed the host's inputs");
}

/* Flat pinned transfers, and for the kernel a device copy that reads and writes as many bytes. */
static bool ceiling(struct trial *t)
{
    const struct layout_job *job = trial_job(t);
    const struct array *arrays = job->arrays;
    cudaStream_t stream = trial_stream(t);
    const size_t half = job->bytes / 2, second_half = size_round_up(half, 512);
    char *device;
    if (!own_memory(t, MEMORY_DEVICE, &device, second_half + half + 1))
        return false;

    while (trial_next(t)) {
        trial_phase(t, LAYOUT_PHASE_UPLOAD);
        for (size_t i = 0; i < OPERAND_OUT && arrays[i].bytes; i++)
            CHECK(cudaMemcpyAsync(device, job->ceiling_host[i], arrays[i].bytes, cudaMemcpyDefault,
                                  stream));
        if (!l2_start_phase(t, &job->l2, LAYOUT_PHASE_KERNEL))
            return false;
        for (size_t pass = 0; pass < job->passes; pass++)
            CHECK(cudaMemcpyAsync(device + second_half, device, half, cudaMemcpyDefault, stream));
        trial_phase(t, LAYOUT_PHASE_DOWNLOAD);
        CHECK(cudaMemcpyAsync(job->ceiling_host[OPERAND_OUT], device, arrays[OPERAND_OUT].bytes,
                              cudaMemcpyDefault, stream));
    }
    return true;
}

static void add_kernel_rate(const struct layout_job *job, struct row *row)
{
    if (row->status == ROW_OK)
        row_set_counter(row, "kernel_gb_s",
                        (double)job->bytes * (double)job->passes / row_median(row, "kernel") / 1e3);
}

static const char *summarize(const void *job, struct result_case *c)
{
    for (size_t i = 0; i < c->row_count; i++)
        add_kernel_rate(job, &c->rows[i]);
    return NULL;
}

const struct workload layout_workload = {
    .job_bytes = sizeof(struct layout_job),
    .prepare = prepare,
    .begin = begin,
    .reset = reset,
    .check = check,
    .end = check_inputs,
    .ceiling = ceiling,
    .summarize = summarize,
};
