/* The layout suite's kernels and the plug-ins', on flat arrays, each of which is a region. */
#include "suites/common/driver.h"
#include "suites/common/own.h"
#include "suites/kernel/outputs.h"
#include "suites/managed/host_side.h"
#include "suites/suites.h"

#include <string.h>

static struct operands operands_of(const struct value *values)
{
    return operands_shape(&managed_suite.params[MANAGED_KERNEL], &values[MANAGED_KERNEL],
                          (struct gpubench_array){.width = (size_t)values[MANAGED_WIDTH].number,
                                                  .height = (size_t)values[MANAGED_HEIGHT].number,
                                                  .depth = (size_t)values[MANAGED_DEPTH].number,
                                                  .element_bytes = sizeof(float)});
}

static struct footprint footprint(const struct value *values)
{
    const struct operands operands = operands_of(values);
    struct footprint footprint = operands_footprint(&operands);
    footprint.payload = operands.bytes;
    for (size_t i = 0; i < operands.count; i++) {
        const size_t held = size_round_up(array_bytes(&operands.arrays[i]), DRIVER_PAGE_BYTES);
        footprint.device = size_add(footprint.device, held);
        footprint.host = size_add(footprint.host, size_multiply(held, i < operands.inputs ? 2 : 1));
    }
    return footprint;
}

static bool prepare(struct trial *t, const struct value *values)
{
    struct managed_job *job = trial_job(t);
    struct operands *operands = &job->operands;
    *operands = operands_of(values);
    job->region_count = operands->count;
    job->regions = trial_memory(t, job->region_count, sizeof *job->regions);
    job->output_count = operands->count - operands->inputs;
    job->outputs = job->regions + operands->inputs;
    for (size_t i = 0; i < operands->count; i++) {
        struct gpubench_array *array = &operands->arrays[i];
        struct region *region = &job->regions[i];
        *region = (struct region){array_bytes(array), i >= operands->inputs};
        if (region->is_output)
            region->read_bytes =
                managed_share(array->width * array_rows(array), &values[MANAGED_READBACK]) *
                array->element_bytes;
        else if (!own_memory(t, MEMORY_PAGEABLE, &array->data, region->bytes))
            return false;
    }
    const struct gpubench_kernel *kernel = operands->kernel;
    if (values[MANAGED_HEIGHT].number == 1 && values[MANAGED_DEPTH].number == 1 &&
        kernel->layouts != GPUBENCH_FLAT && kernel->slicing != GPUBENCH_BY_ELEMENTS)
        job->shape_note = "the kernel ran on one row; if it is meant for 2D arrays, set `height`";
    return operands_prepare(t, operands);
}

static bool begin(struct trial *t)
{
    return operands_begin(t, &((struct managed_job *)trial_job(t))->operands);
}

static bool reset(struct trial *t)
{
    struct managed_job *job = trial_job(t);
    const bool made = operands_make(t, &job->operands, job->seed);
    job->overwrites_output = !job->operands.leaves_bytes;
    return made;
}

static void bind(struct managed_job *job)
{
    for (size_t i = 0; i < job->region_count; i++) {
        job->on_device[i] = job->operands.arrays[i];
        job->on_device[i].data = job->regions[i].device;
    }
}

/* From a copy: the kernel's own `fill` may be slow, and is no part of what is compared. */
static void write_inputs(const struct managed_job *job)
{
    for (size_t i = 0; i < job->operands.inputs; i++) {
        char *to = job->regions[i].host;
        const char *from = job->operands.arrays[i].data;
        const size_t bytes = job->regions[i].bytes, step = host_share(job, bytes) * sizeof(float);
#pragma omp parallel for num_threads(host_team(job, bytes)) schedule(dynamic)
        for (size_t at = 0; at < bytes; at += step)
            memcpy(to + at, from + at, size_min(step, bytes - at));
    }
}

static bool launch(struct trial *t)
{
    struct managed_job *job = trial_job(t);
    return launcher_run(t, &job->operands.launcher, job->on_device, trial_stream(t));
}

/* The rows or the elements of an array, whichever the kernel is sliced by. */
static size_t units_of(const struct managed_job *job, size_t index)
{
    const struct gpubench_array *array = &job->on_device[index];
    const bool by_rows = job->operands.launcher.kernel->slicing == GPUBENCH_BY_ROWS;
    return array_rows(array) * (by_rows ? 1 : array->width);
}

static bool is_sliced(const struct managed_job *job, size_t index)
{
    return units_of(job, index) == units_of(job, job->operands.inputs);
}

/* Units `first` to `end`: upload, every pass, and download. */
static bool send_slice(struct trial *t, size_t first, size_t end, cudaStream_t stream)
{
    struct managed_job *job = trial_job(t);
    const bool by_rows = job->operands.launcher.kernel->slicing == GPUBENCH_BY_ROWS;
    struct gpubench_array slices[GPUBENCH_MOST_ARRAYS];
    size_t unit_bytes[GPUBENCH_MOST_ARRAYS];
    for (size_t i = 0; i < job->region_count; i++) {
        struct gpubench_array *slice = &slices[i];
        *slice = job->on_device[i];
        unit_bytes[i] = by_rows ? slice->pitch : slice->element_bytes;
        if (!is_sliced(job, i))
            continue;
        slice->data = (char *)slice->data + first * unit_bytes[i];
        slice->width = by_rows ? slice->width : end - first;
        slice->height = by_rows ? end - first : 1;
        slice->depth = 1;
        slice->pitch = array_row_bytes(slice);
        if (i < job->operands.inputs &&
            !region_copy(t, &job->regions[i], first * unit_bytes[i], end * unit_bytes[i], stream))
            return false;
    }
    for (size_t pass = 0; pass < job->passes; pass++)
        if (!launcher_run(t, &job->operands.launcher, slices, stream))
            return false;
    for (size_t i = job->operands.inputs; i < job->region_count; i++)
        if (!region_copy(t, &job->regions[i], first * unit_bytes[i], end * unit_bytes[i], stream))
            return false;
    return true;
}

static bool send_slices(struct trial *t, const struct fan *fan)
{
    /* So that every slice starts on 16 bytes, as a kernel with vector loads may count on. */
    enum { UNITS_TOGETHER = 16 };

    const struct managed_job *job = trial_job(t);
    if (job->operands.launcher.kernel->slicing == GPUBENCH_WHOLE)
        return trial_skip(
            t, "the kernel does not set `slicing`, so it cannot run on a part of the array");
    size_t largest_bytes = 0;
    for (size_t i = 0; i < job->region_count; i++) {
        if (is_sliced(job, i))
            largest_bytes = size_max(largest_bytes, job->regions[i].bytes);
        else if (job->regions[i].is_output)
            return trial_skip(t, "the kernel's outputs differ in size, and cannot be sliced alike");
        else if (!region_copy(t, &job->regions[i], 0, SIZE_MAX, trial_stream(t)))
            return false;
    }
    if (!fan_out(t, fan))
        return false;

    const size_t units = units_of(job, job->operands.inputs);
    const size_t slices =
        size_min(size_max(largest_bytes / MANAGED_LEAST_SLICE_BYTES, 1), MANAGED_SLICES);
    const size_t step = size_round_up(size_divide_up(units, slices), UNITS_TOGETHER);
    for (size_t first = 0, sent = 0; first < units; first += step)
        if (!send_slice(t, first, size_min(first + step, units),
                        fan->streams[sent++ % FAN_STREAMS]))
            return false;
    return fan_in(t, fan);
}

/* Right outputs may differ within a tolerance, so the checksum is that of the strategy's own. */
static bool check(struct trial *t, uint64_t *checksum)
{
    const struct managed_job *job = trial_job(t);
    *checksum = host_read_result(job);
    for (size_t i = job->operands.inputs; i < job->region_count; i++)
        if (!outputs_are_right(t, &job->operands, i, job->regions[i].host))
            return false;
    return true;
}

const struct managed_kernel managed_by_arrays = {
    .footprint = footprint,
    .prepare = prepare,
    .begin = begin,
    .reset = reset,
    .bind = bind,
    .write_inputs = write_inputs,
    .launch = launch,
    .send_slices = send_slices,
    .check = check,
    .poison = OPERANDS_POISON,
};
