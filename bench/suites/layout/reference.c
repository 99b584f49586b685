#include "suites/layout/reference.h"

#include "base/random.h"
#include "suites/common/threads.h"

struct inputs {
    uint64_t seeds[OPERAND_OUT], masks[OPERAND_OUT];
    size_t width, height, rows;
};

size_t element_bytes(enum element_type type)
{
    static const size_t sizes[] = {
        [ELEMENT_F32] = sizeof(float), [ELEMENT_F64] = sizeof(double), [ELEMENT_U8] = 1};
    return sizes[type];
}

/* Odd numbers, as often negative as positive: none is zero, and long sums stay small. */
static int64_t input(const struct inputs *inputs, enum layout_operand operand, size_t index)
{
    const uint64_t mask = inputs->masks[operand];
    return 2 * (int64_t)(random_at(inputs->seeds[operand], index) & mask) - (int64_t)mask;
}

static void store(enum element_type type, void *array, size_t index, int64_t value)
{
    if (type == ELEMENT_F32)
        ((float *)array)[index] = (float)value;
    else if (type == ELEMENT_F64)
        ((double *)array)[index] = (double)value;
    else
        ((unsigned char *)array)[index] = (unsigned char)value;
}

static bool holds(enum element_type type, const void *array, size_t index, int64_t value)
{
    if (type == ELEMENT_F32)
        return ((const float *)array)[index] == (float)value;
    if (type == ELEMENT_F64)
        return ((const double *)array)[index] == (double)value;
    return ((const unsigned char *)array)[index] == (unsigned char)value;
}

static int64_t add_at(const struct inputs *inputs, size_t i)
{
    return input(inputs, OPERAND_A, i) + input(inputs, OPERAND_B, i);
}

static int64_t matvec_at(const struct inputs *inputs, size_t row)
{
    int64_t sum = 0;
    for (size_t x = 0; x < inputs->width; x++)
        sum += input(inputs, OPERAND_A, row * inputs->width + x) * input(inputs, OPERAND_B, x);
    return sum;
}

static int64_t neighbours(const struct inputs *inputs, size_t i, size_t step, size_t extent)
{
    const size_t at = i / step % extent;
    return input(inputs, OPERAND_A, at > 0 ? i - step : i) +
           input(inputs, OPERAND_A, at + 1 < extent ? i + step : i);
}

static int64_t stencil_at(const struct inputs *inputs, size_t i)
{
    const size_t width = inputs->width, height = inputs->height;
    const int64_t sum = input(inputs, OPERAND_A, i) + neighbours(inputs, i, 1, width) +
                        neighbours(inputs, i, width, height);
    if (inputs->rows == height)
        return sum;
    return sum + neighbours(inputs, i, width * height, inputs->rows / height);
}

static int64_t transpose_at(const struct inputs *inputs, size_t i)
{
    const size_t y = i % inputs->height, x = i / inputs->height % inputs->width;
    const size_t slice = i / inputs->height / inputs->width;
    return input(inputs, OPERAND_A, (slice * inputs->height + y) * inputs->width + x);
}

static struct inputs inputs_of(const struct layout_job *job)
{
    struct inputs inputs = {
        .seeds = {random_at(job->seed, OPERAND_A), random_at(job->seed, OPERAND_B)},
        .masks = {0xFFFF, 0xFFFF},
        .width = job->call.width,
        .height = job->call.height,
        .rows = job->arrays[OPERAND_A].rows,
    };
    /* A row's sum grows with the root of its length, and must stay well below a float's 2^24. */
    if (job->kernel == LAYOUT_MATVEC) {
        const bool very_wide = inputs.width > (size_t)1 << 24;
        inputs.masks[OPERAND_A] = very_wide ? 0x3 : 0x3F;
        inputs.masks[OPERAND_B] = very_wide ? 0x1 : 0x7;
    }
    return inputs;
}

void reference_make(struct layout_job *job)
{
    static int64_t (*const results[])(const struct inputs *, size_t) = {
        [LAYOUT_ADD] = add_at,
        [LAYOUT_MATVEC] = matvec_at,
        [LAYOUT_STENCIL] = stencil_at,
        [LAYOUT_TRANSPOSE] = transpose_at,
    };
    const struct inputs inputs = inputs_of(job);
    const enum element_type type = job->call.type;

    for (enum layout_operand operand = OPERAND_A; operand < OPERAND_OUT; operand++) {
        char *host = job->arrays[operand].host;
        const size_t bytes = job->arrays[operand].bytes;
#pragma omp parallel for num_threads(threads_for(bytes, job->threads)) firstprivate(inputs)
        for (size_t i = 0; i < bytes / element_bytes(type); i++)
            store(type, host, i, input(&inputs, operand, i));
        threads_evict(host, bytes, job->threads);
    }
#pragma omp parallel for num_threads(threads_for(job->bytes, job->threads))
    for (size_t i = 0; i < job->arrays[OPERAND_OUT].bytes / element_bytes(type); i++)
        store(type, job->expected, i, results[job->kernel](&inputs, i));
}

bool reference_inputs_intact(const struct layout_job *job)
{
    const struct inputs inputs = inputs_of(job);
    const enum element_type type = job->call.type;
    size_t changed = 0;
    for (enum layout_operand operand = OPERAND_A; operand < OPERAND_OUT; operand++) {
        const char *host = job->arrays[operand].host;
        const size_t bytes = job->arrays[operand].bytes;
#pragma omp parallel for num_threads(threads_for(bytes, job->threads)) firstprivate(inputs) reduction(+ : changed)
        for (size_t i = 0; i < bytes / element_bytes(type); i++)
            changed += !holds(type, host, i, input(&inputs, operand, i));
        threads_evict(host, bytes, job->threads);
    }
    return changed == 0;
}
