#include "suites/kernel/outputs.h"

#include "suites/common/threads.h"

#include <math.h>
#include <stdio.h>

struct label outputs_name(const struct operands *operands, size_t index)
{
    struct label name;
    const bool input = index < operands->inputs;
    snprintf(name.text, sizeof name.text, "%s[%zu]", input ? "in" : "out",
             input ? index : index - operands->inputs);
    return name;
}

/* 0 if the kernel does not say. */
static size_t scalar_bytes(const struct operands *operands, size_t index)
{
    if (operands->kernel->scalar)
        return operands->kernel->scalar == GPUBENCH_DOUBLE ? sizeof(double) : sizeof(float);
    return operands->arrays[index].element_bytes == sizeof(float) ? sizeof(float) : 0;
}

bool outputs_can_be_compared(struct trial *t, const struct operands *operands)
{
    for (size_t i = operands->inputs; operands->kernel->tolerance > 0 && i < operands->count; i++) {
        const size_t bytes = scalar_bytes(operands, i);
        if (!bytes || operands->arrays[i].element_bytes % bytes)
            return trial_fail(t,
                              "a `tolerance` needs `scalar` to say whether the elements of %s, of "
                              "%zu bytes, are made of floats or of doubles",
                              outputs_name(operands, i).text, operands->arrays[i].element_bytes);
    }
    return true;
}

static const char *authority_name(const struct operands *operands)
{
    if (operands->authority == operands->kernel)
        return operands->authority->reference ? "the reference" : "the kernel";
    return operands->authority->reference ? "the older build's reference"
                                          : "the older build's kernel";
}

bool outputs_are_written(struct trial *t, struct operands *operands, size_t index,
                         unsigned char *again)
{
    const struct gpubench_array *array = &operands->arrays[index];
    const unsigned char *right = array->data;
    const size_t count = array->width * array_rows(array), size = array->element_bytes;
    size_t unwritten = 0, first = SIZE_MAX, left_bytes = 0;
#pragma omp parallel for num_threads(threads_for(count * size, operands->threads)) reduction(+ : unwritten, left_bytes) reduction(min : first)
    for (size_t i = 0; i < count; i++) {
        size_t left = 0;
        for (size_t at = i * size; at < (i + 1) * size; at++) {
            if (right[at] == OPERANDS_POISON && again[at] == (unsigned char)~OPERANDS_POISON) {
                again[at] = OPERANDS_POISON;
                left++;
            }
        }
        left_bytes += left;
        unwritten += left == size;
        first = left == size ? size_min(first, i) : first;
    }
    operands->leaves_bytes |= left_bytes > 0 || operands->kernel->writes_part;

    const struct label name = outputs_name(operands, index);
    if (unwritten == count)
        return trial_fail(t, "%s writes nothing to %s%s", authority_name(operands), name.text,
                          operands->authority->reference ? "" : " on the stream that it is given");
    return unwritten == 0 || operands->authority->writes_part ||
           trial_fail(t,
                      "%s leaves %zu of the %zu elements of %s unwritten, from element %zu of row "
                      "%zu; set `writes_part` if that is intended",
                      authority_name(operands), unwritten, count, name.text, first % array->width,
                      first / array->width);
}

static double number_at(const char *numbers, size_t bytes, size_t i)
{
    return bytes == sizeof(float) ? ((const float *)numbers)[i] : ((const double *)numbers)[i];
}

static bool is_poison(const char *start, size_t bytes)
{
    for (size_t i = 0; i < bytes; i++)
        if ((unsigned char)start[i] != OPERANDS_POISON)
            return false;
    return true;
}

/* The offset of the first number of `size` bytes that is off by more than the tolerance, or the
 * array's size. Poison is no number: it must stay where the right output has it, and only there. */
static size_t first_beyond_tolerance(const struct operands *operands, size_t index, size_t size,
                                     const char *found)
{
    const char *right = operands->arrays[index].data;
    const size_t bytes = array_bytes(&operands->arrays[index]);
    const size_t count = bytes / size;
    double mean = 0;
#pragma omp parallel for num_threads(threads_for(bytes, operands->threads)) reduction(+ : mean)
    for (size_t i = 0; i < count; i++)
        if (isfinite(number_at(right, size, i)) && !is_poison(right + i * size, size))
            mean += fabs(number_at(right, size, i)) / (double)count;

    size_t first = count;
#pragma omp parallel for num_threads(threads_for(bytes, operands->threads)) reduction(min : first)
    for (size_t i = 0; i < count; i++) {
        const double got = number_at(found, size, i), wanted = number_at(right, size, i);
        const double limit = operands->kernel->tolerance * fmax(fabs(wanted), mean);
        const bool near = got == wanted || (isnan(got) && isnan(wanted)) ||
                          (isfinite(wanted) && fabs(got - wanted) <= limit);
        if (!near || is_poison(found + i * size, size) != is_poison(right + i * size, size))
            first = size_min(first, i);
    }
    threads_evict(found, bytes, operands->threads);
    return first * size;
}

/* The offset of the first that is wrong, or the array's size. */
static size_t first_wrong(const struct operands *operands, size_t index, const char *found)
{
    const struct gpubench_array *array = &operands->arrays[index];
    const size_t size = scalar_bytes(operands, index);
    return operands->kernel->tolerance > 0 && size
               ? first_beyond_tolerance(operands, index, size, found)
               : threads_compare(found, array->data, array_bytes(array), operands->threads);
}

bool outputs_are_repeated(struct trial *t, const struct operands *operands, size_t index,
                          const char *again)
{
    return first_wrong(operands, index, again) == array_bytes(&operands->arrays[index]) ||
           trial_fail(t,
                      "%s gives a different %s when it runs again; it must not read its outputs or "
                      "change its inputs, and needs a `tolerance` if its rounding varies",
                      authority_name(operands), outputs_name(operands, index).text);
}

static const char *source_of_right(const struct operands *operands)
{
    if (operands->authority != operands->kernel)
        return "the older build";
    return operands->authority->reference ? "the reference" : "the same kernel on flat arrays";
}

bool outputs_are_right(struct trial *t, const struct operands *operands, size_t index,
                       const char *found)
{
    const struct gpubench_array *array = &operands->arrays[index];
    const size_t size = scalar_bytes(operands, index), wrong = first_wrong(operands, index, found);
    if (wrong == array_bytes(array))
        return true;

    const size_t element = wrong / array->element_bytes;
    struct error place;
    error_set(&place, "wrong data: at element %zu of row %zu", element % array->width,
              element / array->width);
    if (!operands->plugged)
        return trial_fail(t, "%s", place.text);
    const struct label name = outputs_name(operands, index);
    if (is_poison(found + element * array->element_bytes, array->element_bytes))
        return trial_fail(t, "%s of %s, which was not written", place.text, name.text);
    if (!size || array->element_bytes % size)
        return trial_fail(t, "%s of %s, where %s gives other bytes", place.text, name.text,
                          source_of_right(operands));
    return trial_fail(t, "%s of %s, %.9g where %s gives %.9g", place.text, name.text,
                      number_at(found, size, wrong / size), source_of_right(operands),
                      number_at(array->data, size, wrong / size));
}
