/* The layout suite's inputs, checks and ceiling. */
#include "suites/common/driver.h"
#include "suites/common/own.h"
#include "suites/common/threads.h"
#include "suites/kernel/outputs.h"
#include "suites/layout/job.h"
#include "suites/suites.h"

/* After the host's output. */
static const size_t guard_bytes = 4 * KIB;

static struct operands operands_of(const struct value *values)
{
    const struct gpubench_array common = {
        .width = (size_t)values[LAYOUT_WIDTH].number,
        .height = (size_t)values[LAYOUT_HEIGHT].number,
        .depth = (size_t)values[LAYOUT_DEPTH].number,
        .element_bytes = element_bytes((enum element_type)values[LAYOUT_TYPE].number)};
    return operands_shape(&layout_suite.params[LAYOUT_KERNEL], &values[LAYOUT_KERNEL], common);
}

static struct array array_of(const struct gpubench_array *shape)
{
    return (struct array){array_row_bytes(shape), shape->height, shape->depth, array_rows(shape),
                          array_bytes(shape)};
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
    const struct operands operands = operands_of(values);
    const size_t chunks = (size_t)values[LAYOUT_CHUNKS].number;
    struct footprint footprint = operands_footprint(&operands);
    footprint.payload = operands.bytes;
    FOR_EACH (shape, operands.arrays, operands.count) {
        const struct array array = array_of(shape);
        footprint.device = size_add(footprint.device, device_bytes(&array, chunks));
        footprint.host = size_add(footprint.host, size_multiply(array.rows, 4 * sizeof(void *)));
    }
    /* The flat buffer of `repitch`; the host's arrays, and the ceiling's where those are pageable.
     */
    footprint.device =
        size_add(footprint.device, size_add(operands_largest_bytes(&operands), L2_ALLOWANCE_BYTES));
    const size_t copies = values[LAYOUT_HOST].number == MEMORY_PAGEABLE ? 2 : 1;
    footprint.host = size_add(footprint.host, size_multiply(operands.bytes, copies));
    return footprint;
}

static bool prepare(struct trial *t, const struct value *values, uint64_t seed)
{
    (void)seed;
    struct layout_job *job = trial_job(t);
    *job = (struct layout_job){
        .operands = operands_of(values),
        .code = (enum array_code)values[LAYOUT_CODE].number,
        .passes = (size_t)values[LAYOUT_PASSES].number,
        .chunks = (size_t)values[LAYOUT_CHUNKS].number,
    };

    const enum memory_kind kind = (enum memory_kind)values[LAYOUT_HOST].number;
    for (size_t i = 0; i < job->operands.count; i++) {
        struct array *array = &job->arrays[i];
        *array = array_of(&job->operands.arrays[i]);
        if (!own_memory(t, kind, &array->host, array->bytes + guard_bytes))
            return false;
        if (i < job->operands.inputs)
            job->operands.arrays[i].data = array->host;
        job->ceiling_host[i] = array->host;
        if (kind != MEMORY_PINNED &&
            !own_memory(t, MEMORY_PINNED, &job->ceiling_host[i], array->bytes))
            return false;
    }
    return operands_prepare(t, &job->operands) &&
           own_memory(t, MEMORY_DEVICE, &job->disturbed, sizeof *job->disturbed) &&
           l2_open(t, &job->l2);
}

static bool begin(struct trial *t)
{
    struct layout_job *job = trial_job(t);
    job->reserved_bytes = 0;
    for (size_t i = 0; i < job->operands.count; i++) {
        struct array *array = &job->arrays[i];
        array->view = (struct array_view){.pitch = array->row_bytes};
        array->block_count = 0;
    }
    return operands_begin(t, &job->operands);
}

static bool reset(struct trial *t, uint64_t seed)
{
    struct layout_job *job = trial_job(t);
    struct operands *operands = &job->operands;
    FOR_EACH (array, job->arrays, operands->count)
        for (size_t i = 0; i < array->block_count; i++)
            CHECK(cudaMemsetAsync(array->blocks[i], OPERANDS_POISON,
                                  array_rows_in_block(array, i) * array->view.pitch,
                                  trial_stream(t)));

    if (!operands_make(t, operands, seed))
        return false;
    for (size_t i = operands->inputs; i < operands->count; i++)
        threads_fill(job->arrays[i].host, OPERANDS_POISON, job->arrays[i].bytes + guard_bytes,
                     operands->threads);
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
    CHECK(launch_check_padding(array->view, array->row_bytes, array->rows, OPERANDS_POISON,
                               job->disturbed, stream));
    CHECK(cudaMemcpyAsync(&disturbed, job->disturbed, sizeof disturbed, cudaMemcpyDefault, stream));
    CHECK(cudaStreamSynchronize(stream));
    return !disturbed || trial_fail(t, "wrong data: it wrote into the padding");
}

static bool check(struct trial *t)
{
    const struct layout_job *job = trial_job(t);
    for (size_t index = job->operands.inputs; index < job->operands.count; index++) {
        const struct array *out = &job->arrays[index];
        if (!outputs_are_right(t, &job->operands, index, out->host))
            return false;
        for (size_t i = 0; i < guard_bytes; i++)
            if ((unsigned char)out->host[out->bytes + i] != OPERANDS_POISON)
                return trial_fail(t, "wrong data: it wrote past the end of the result");
    }
    FOR_EACH (array, job->arrays, job->operands.count)
        if (!check_padding(t, job, array))
            return false;
    return true;
}

static bool check_inputs(struct trial *t)
{
    return operands_inputs_intact(&((const struct layout_job *)trial_job(t))->operands) ||
           trial_fail(t, "wrong data: it changed the host's inputs");
}

/* Flat pinned transfers, and for the kernel a device copy that reads and writes as many bytes. */
static bool ceiling(struct trial *t)
{
    const struct layout_job *job = trial_job(t);
    const struct array *arrays = job->arrays;
    cudaStream_t stream = trial_stream(t);
    const size_t half = job->operands.bytes / 2, second_half = size_round_up(half, 512);
    char *device;
    if (!own_memory(t, MEMORY_DEVICE, &device, second_half + half + 1))
        return false;

    while (trial_next(t)) {
        trial_phase(t, LAYOUT_PHASE_UPLOAD);
        for (size_t i = 0; i < job->operands.inputs; i++)
            CHECK(cudaMemcpyAsync(device, job->ceiling_host[i], arrays[i].bytes, cudaMemcpyDefault,
                                  stream));
        if (!l2_start_phase(t, &job->l2, LAYOUT_PHASE_KERNEL))
            return false;
        for (size_t pass = 0; pass < job->passes; pass++)
            CHECK(cudaMemcpyAsync(device + second_half, device, half, cudaMemcpyDefault, stream));
        trial_phase(t, LAYOUT_PHASE_DOWNLOAD);
        for (size_t i = job->operands.inputs; i < job->operands.count; i++)
            CHECK(cudaMemcpyAsync(job->ceiling_host[i], device, arrays[i].bytes, cudaMemcpyDefault,
                                  stream));
    }
    return true;
}

static void add_kernel_rate(const struct layout_job *job, struct row *row)
{
    if (row->status == ROW_OK)
        row_set_counter(row, "kernel_gb_s",
                        (double)job->operands.bytes * (double)job->passes /
                            row_median(row, "kernel") / 1e3);
}

static void summarize(const void *job, struct result_case *c)
{
    for (size_t i = 0; i < c->row_count; i++)
        add_kernel_rate(job, &c->rows[i]);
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
