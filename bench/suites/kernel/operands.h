/* A case's kernel with its arrays: their shapes, the inputs' values, and the outputs that are right
 * for those. Both `layout` and `managed` check their strategies against this. */
#pragma once

#include "suites/kernel/launcher.h"

/* What outputs hold before a checked iteration. It reads as a large number in every floating-point
 * type, so that a kernel that adds to its output cannot get the right sum. */
enum { OPERANDS_POISON = 0xE5 };

struct operands {
    const struct gpubench_kernel *kernel;
    const struct plugged *plugged; /* null for a built-in kernel */
    const struct plugged *base;    /* its older build, or null */
    size_t inputs, count;
    size_t bytes, output_bytes;

    /* Flat, on the host: the inputs, whose memory the suite gives, and then the right outputs. */
    struct gpubench_array arrays[GPUBENCH_MOST_ARRAYS];
    int threads;
    bool made; /* they hold what `seed` gives */
    uint64_t seed, inputs_hash;

    /* The build whose outputs are right: the older one under --against. Unless it has a reference,
     * it is launched on these arrays. */
    const struct gpubench_kernel *authority;
    struct gpubench_array on_device[GPUBENCH_MOST_ARRAYS];
    bool coverage_known, leaves_bytes; /* whether it leaves any byte of the outputs alone */

    /* The current trial's kernel, and the authority where that is another. */
    struct launcher launcher, older;
};

/* For the value of a suite's parameter `kernel`, on arrays like `common`, whose `element_bytes`
 * counts only for a built-in one. It gives only shapes and sizes. */
struct operands operands_shape(const struct param *param, const struct value *value,
                               struct gpubench_array common);

size_t operands_largest_bytes(const struct operands *operands);

/* What the rest of this takes, beyond the inputs. */
struct footprint operands_footprint(const struct operands *operands);

/* Once per case. */
bool operands_prepare(struct trial *t, struct operands *operands);

/* Once per trial: opens `launcher`, with the older build for a strategy NAME@base. */
bool operands_begin(struct trial *t, struct operands *operands);

/* Makes the inputs those of `seed`, and the right outputs for them. */
bool operands_make(struct trial *t, struct operands *operands, uint64_t seed);

/* Whether the inputs are still as that made them. */
bool operands_inputs_intact(const struct operands *operands);
