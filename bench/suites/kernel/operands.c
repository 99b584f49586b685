#include "suites/kernel/operands.h"

#include "base/random.h"
#include "kernels/basics.h"
#include "suites/common/driver.h"
#include "suites/common/own.h"
#include "suites/common/threads.h"
#include "suites/kernel/outputs.h"

#include <stdlib.h>

static struct operands shape(const struct gpubench_kernel *kernel, struct gpubench_array common)
{
    struct operands operands = {
        .kernel = kernel, .inputs = kernel->inputs, .count = kernel->inputs + kernel->outputs};
    if (kernel->element_bytes)
        common.element_bytes = kernel->element_bytes;
    for (size_t i = 0; i < operands.count; i++)
        operands.arrays[i] = common;
    if (kernel->shape)
        kernel->shape(operands.arrays, operands.arrays + operands.inputs);

    for (size_t i = 0; i < operands.count; i++) {
        struct gpubench_array *array = &operands.arrays[i];
        array->data = NULL;
        array->has_table = false;
        array->pitch = array_row_bytes(array);
        operands.bytes = size_add(operands.bytes, array_bytes(array));
        if (i >= operands.inputs)
            operands.output_bytes = size_add(operands.output_bytes, array_bytes(array));
    }
    return operands;
}

static bool have_same_arrays(const struct operands *one, const struct operands *other)
{
    bool same = one->inputs == other->inputs && one->count == other->count;
    for (size_t i = 0; same && i < one->count; i++) {
        const struct gpubench_array *a = &one->arrays[i], *b = &other->arrays[i];
        same = a->width == b->width && a->height == b->height && a->depth == b->depth &&
               a->element_bytes == b->element_bytes;
    }
    return same;
}

struct operands operands_shape(const struct param *param, const struct value *value,
                               struct gpubench_array common)
{
    const struct plugged *plugged = value->plugged;
    struct operands operands =
        shape(plugged ? &plugged->kernel : kernel_built_in(param->words[value->number]), common);
    operands.plugged = plugged;
    operands.authority = operands.kernel;
    if (value->base) {
        operands.base = value->base;
        const struct operands older = shape(&value->base->kernel, common);
        operands.authority = have_same_arrays(&older, &operands) ? older.kernel : NULL;
    }
    return operands;
}

size_t operands_largest_bytes(const struct operands *operands)
{
    size_t largest = 0;
    FOR_EACH (array, operands->arrays, operands->count)
        largest = size_max(largest, array_bytes(array));
    return largest;
}

static bool is_launched(const struct gpubench_kernel *authority)
{
    return authority && !authority->reference;
}

struct footprint operands_footprint(const struct operands *operands)
{
    /* A plug-in's outputs are made twice, to see which bytes it writes. */
    struct footprint footprint = {
        .host = size_multiply(operands->output_bytes, operands->plugged ? 2 : 1)};
    for (size_t i = 0; is_launched(operands->authority) && i < operands->count; i++)
        footprint.device =
            size_add(footprint.device, driver_block_bytes(array_bytes(&operands->arrays[i])));
    return footprint;
}

/* Padding cannot break the second limit: no pitched allocation has rows of over 2 GiB. */
static bool suits_gpubench_row(const struct gpubench_array *array)
{
    return array_rows(array) == 1 || size_max(array_rows(array), array->pitch) <= UINT32_MAX;
}

bool operands_prepare(struct trial *t, struct operands *operands)
{
    if (!operands->authority)
        return trial_skip(t, "the two builds of the kernel have different arrays");
    operands->threads = host_threads("");
    operands->coverage_known = !operands->plugged;
    for (size_t i = 0; i < operands->count; i++) {
        struct gpubench_array *array = &operands->arrays[i];
        operands->on_device[i] = *array;
        if (array_bytes(array) == 0)
            return trial_fail(t, "`shape` has left %s empty", outputs_name(operands, i).text);
        if (operands->plugged && !suits_gpubench_row(array))
            return trial_skip(t,
                              "%s has 2^32 rows or more, or rows of 4 GiB or more, which "
                              "gpubench_row cannot find",
                              outputs_name(operands, i).text);
        if (i >= operands->inputs &&
            !own_memory(t, MEMORY_PAGEABLE, &array->data, array_bytes(array)))
            return false;
        if (is_launched(operands->authority) &&
            !own_memory(t, MEMORY_DEVICE, &operands->on_device[i].data, array_bytes(array)))
            return false;
    }
    return outputs_can_be_compared(t, operands);
}

bool operands_begin(struct trial *t, struct operands *operands)
{
    const struct plugged *plugged = operands->plugged, *base = operands->base;
    if (base && trial_strategy(t)->is_base)
        return launcher_open(t, &operands->launcher, &base->kernel, base, operands->arrays);
    return launcher_open(t, &operands->launcher, operands->kernel, plugged, operands->arrays) &&
           (!base || !is_launched(&base->kernel) ||
            launcher_open(t, &operands->older, &base->kernel, base, operands->arrays));
}

/* With 0x3F in every second byte, no float of 2, 4 or 8 bytes is a NaN, infinite or tiny. Elements
 * of an odd size hold no floats, and get bytes of any value. */
static void fill_at_random(const struct gpubench_array *array, uint64_t seed, int threads)
{
    const bool floats = array->element_bytes % 2 == 0;
    const uint64_t kept = floats ? 0x00FF00FF00FF00FFU : UINT64_MAX;
    const size_t bytes = array_bytes(array), words = bytes / sizeof kept;
    uint64_t *data = array->data;
#pragma omp parallel for num_threads(threads_for(bytes, threads))
    for (size_t i = 0; i < words; i++)
        data[i] = (random_at(seed, i) & kept) | (0x3F003F003F003F00U & ~kept);
    const uint64_t last = (random_at(seed, words) & kept) | (0x3F003F003F003F00U & ~kept);
    memcpy(data + words, &last, bytes % sizeof last);
}

/* It leaves them evicted, as threads.h asks. */
static uint64_t hash_inputs(const struct operands *operands)
{
    uint64_t hash = 0;
    FOR_EACH (array, operands->arrays, operands->inputs) {
        const size_t bytes = array_bytes(array), words = bytes / sizeof hash;
        const uint64_t *data = array->data;
        uint64_t sum = 0;
        memcpy(&sum, data + words, bytes % sizeof sum);
#pragma omp parallel for num_threads(threads_for(bytes, operands->threads)) reduction(+ : sum)
        for (size_t i = 0; i < words; i++)
            sum += random_at(data[i], i);
        hash = random_at(hash, sum);
        threads_evict(data, bytes, operands->threads);
    }
    return hash;
}

bool operands_inputs_intact(const struct operands *operands)
{
    return !operands->made || hash_inputs(operands) == operands->inputs_hash;
}

static bool upload_inputs(struct trial *t, const struct operands *operands)
{
    for (size_t i = 0; i < operands->inputs; i++)
        CHECK(cudaMemcpyAsync(operands->on_device[i].data, operands->arrays[i].data,
                              array_bytes(&operands->arrays[i]), cudaMemcpyHostToDevice,
                              trial_stream(t)));
    CHECK(cudaStreamSynchronize(trial_stream(t)));
    return true;
}

/* The stream is held up first. A kernel that is launched on another one then runs before the
 * outputs are poisoned, and is seen to write nothing, where it would otherwise win or lose a race.
 */
static bool launch_authority(struct trial *t, struct operands *operands, int poison,
                             const struct gpubench_array *outputs)
{
    static const uint64_t hold_ns = 200000;
    const size_t inputs = operands->inputs;
    const struct gpubench_array *on_device = operands->on_device;
    cudaStream_t stream = trial_stream(t);
    CHECK(launch_spin(hold_ns, stream));
    for (size_t i = inputs; i < operands->count; i++)
        CHECK(cudaMemsetAsync(on_device[i].data, poison, array_bytes(&on_device[i]), stream));

    const bool own = operands->launcher.kernel == operands->authority;
    if (!launcher_run(t, own ? &operands->launcher : &operands->older, on_device, stream))
        return false;
    for (size_t i = inputs; i < operands->count; i++)
        CHECK(cudaMemcpyAsync(outputs[i - inputs].data, on_device[i].data,
                              array_bytes(&on_device[i]), cudaMemcpyDeviceToHost, stream));
    CHECK(cudaDeviceSynchronize());
    return true;
}

/* Bytes that the authority leaves alone hold `poison` afterwards. */
static bool compute_outputs(struct trial *t, struct operands *operands, int poison,
                            const struct gpubench_array *outputs)
{
    if (is_launched(operands->authority))
        return launch_authority(t, operands, poison, outputs);
    for (size_t i = 0; operands->plugged && i < operands->count - operands->inputs; i++)
        threads_fill(outputs[i].data, poison, array_bytes(&outputs[i]), operands->threads);
    operands->authority->reference(operands->arrays, outputs);
    return true;
}

/* Computes them again, from the inputs as the first time left them and under another poison. A byte
 * that holds the poison both times was not written, and every other must be the same. */
static bool check_coverage(struct trial *t, struct operands *operands)
{
    const size_t count = operands->count - operands->inputs;
    struct gpubench_array again[GPUBENCH_MOST_ARRAYS] = {{0}};
    for (size_t i = 0; i < count; i++) {
        again[i] = operands->arrays[operands->inputs + i];
        again[i].data = memory_new(array_bytes(&again[i]), 1);
    }
    bool covered = compute_outputs(t, operands, (unsigned char)~OPERANDS_POISON, again);
    for (size_t i = 0; i < count; i++) {
        covered = covered &&
                  outputs_are_written(t, operands, operands->inputs + i, again[i].data) &&
                  outputs_are_repeated(t, operands, operands->inputs + i, again[i].data);
        free(again[i].data);
    }
    return operands->coverage_known = covered;
}

bool operands_make(struct trial *t, struct operands *operands, uint64_t seed)
{
    if (operands->made && operands->seed == seed)
        return true;
    for (size_t i = 0; operands->plugged && i < operands->inputs; i++)
        fill_at_random(&operands->arrays[i], random_at(seed, i), operands->threads);
    if (operands->kernel->fill)
        operands->kernel->fill(operands->arrays, seed);

    operands->seed = seed;
    operands->made =
        (!is_launched(operands->authority) || upload_inputs(t, operands)) &&
        compute_outputs(t, operands, OPERANDS_POISON, operands->arrays + operands->inputs) &&
        (operands->coverage_known || check_coverage(t, operands));
    operands->inputs_hash = hash_inputs(operands);
    return operands->made;
}
