/* The built-in kernels' inputs, and their results by the CPU. Inputs are small whole numbers, so
 * that every sum is exact in any order and results can be compared bit for bit. Arrays are flat. */
#pragma once

#include <gpubench/plugin.h>

void reference_fill_one(const struct gpubench_array *in, uint64_t seed);
void reference_fill_two(const struct gpubench_array *in, uint64_t seed);
void reference_fill_factors(const struct gpubench_array *in, uint64_t seed); /* matrix and vector */

void reference_add(const struct gpubench_array *in, const struct gpubench_array *out);
void reference_matvec(const struct gpubench_array *in, const struct gpubench_array *out);
void reference_stencil(const struct gpubench_array *in, const struct gpubench_array *out);
void reference_transpose(const struct gpubench_array *in, const struct gpubench_array *out);
