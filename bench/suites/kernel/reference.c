#include "suites/kernel/reference.h"

#include "base/random.h"
#include "suites/common/threads.h"
#include "suites/kernel/table.h"

static void store(const struct gpubench_array *array, size_t index, int64_t value)
{
    if (array->element_bytes == sizeof(float))
        ((float *)array->data)[index] = (float)value;
    else if (array->element_bytes == sizeof(double))
        ((double *)array->data)[index] = (double)value;
    else
        ((unsigned char *)array->data)[index] = (unsigned char)value;
}

static int64_t load(const struct gpubench_array *array, size_t index)
{
    if (array->element_bytes == sizeof(float))
        return (int64_t)((const float *)array->data)[index];
    if (array->element_bytes == sizeof(double))
        return (int64_t)((const double *)array->data)[index];
    return ((const unsigned char *)array->data)[index];
}

static int team_for(const struct gpubench_array *array)
{
    return threads_for(array_bytes(array), host_threads(""));
}

/* Odd numbers, as often negative as positive: none is zero, and long sums stay small. */
static void fill(struct gpubench_array array, uint64_t seed, uint64_t mask)
{
    const size_t count = array.width * array_rows(&array);
#pragma omp parallel for num_threads(team_for(&array)) firstprivate(array)
    for (size_t i = 0; i < count; i++)
        store(&array, i, 2 * (int64_t)(random_at(seed, i) & mask) - (int64_t)mask);
}

void reference_fill_one(const struct gpubench_array *in, uint64_t seed)
{
    fill(in[0], random_at(seed, 0), 0xFFFF);
}

void reference_fill_two(const struct gpubench_array *in, uint64_t seed)
{
    fill(in[0], random_at(seed, 0), 0xFFFF);
    fill(in[1], random_at(seed, 1), 0xFFFF);
}

/* A row's sum grows with the root of its length, and must stay well below a float's 2^24. */
void reference_fill_factors(const struct gpubench_array *in, uint64_t seed)
{
    const bool very_wide = in->width > (size_t)1 << 24;
    fill(in[0], random_at(seed, 0), very_wide ? 0x3 : 0x3F);
    fill(in[1], random_at(seed, 1), very_wide ? 0x1 : 0x7);
}

static void compute(const struct gpubench_array *in, struct gpubench_array out,
                    int64_t (*element_at)(const struct gpubench_array *in, size_t index))
{
    const size_t count = out.width * array_rows(&out);
#pragma omp parallel for num_threads(team_for(in)) firstprivate(out)
    for (size_t i = 0; i < count; i++)
        store(&out, i, element_at(in, i));
}

static int64_t add_at(const struct gpubench_array *in, size_t i)
{
    return load(&in[0], i) + load(&in[1], i);
}

void reference_add(const struct gpubench_array *in, const struct gpubench_array *out)
{
    compute(in, *out, add_at);
}

static int64_t matvec_at(const struct gpubench_array *in, size_t row)
{
    int64_t sum = 0;
    for (size_t x = 0; x < in->width; x++)
        sum += load(&in[0], row * in->width + x) * load(&in[1], x);
    return sum;
}

void reference_matvec(const struct gpubench_array *in, const struct gpubench_array *out)
{
    compute(in, *out, matvec_at);
}

static int64_t neighbours(const struct gpubench_array *in, size_t i, size_t step, size_t extent)
{
    const size_t at = i / step % extent;
    return load(in, at > 0 ? i - step : i) + load(in, at + 1 < extent ? i + step : i);
}

static int64_t stencil_at(const struct gpubench_array *in, size_t i)
{
    const int64_t sum =
        load(in, i) + neighbours(in, i, 1, in->width) + neighbours(in, i, in->width, in->height);
    return in->depth == 1 ? sum : sum + neighbours(in, i, in->width * in->height, in->depth);
}

void reference_stencil(const struct gpubench_array *in, const struct gpubench_array *out)
{
    compute(in, *out, stencil_at);
}

static int64_t transpose_at(const struct gpubench_array *in, size_t i)
{
    const size_t y = i % in->height, x = i / in->height % in->width;
    const size_t slice = i / in->height / in->width;
    return load(in, (slice * in->height + y) * in->width + x);
}

void reference_transpose(const struct gpubench_array *in, const struct gpubench_array *out)
{
    compute(in, *out, transpose_at);
}
