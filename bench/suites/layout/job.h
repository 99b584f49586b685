/* The layout suite's job: upload arrays, run a kernel over them, download the result. */
#pragma once

#include "measure/workload.h"
#include "suites/common/l2.h"
#include "suites/kernel/operands.h"

enum layout_param {
    LAYOUT_WIDTH,
    LAYOUT_HEIGHT,
    LAYOUT_DEPTH,
    LAYOUT_TYPE,
    LAYOUT_KERNEL,
    LAYOUT_CODE,
    LAYOUT_HOST,
    LAYOUT_PASSES,
    LAYOUT_CHUNKS,
    LAYOUT_PARAMS,
};

enum layout_phase { LAYOUT_PHASE_UPLOAD, LAYOUT_PHASE_KERNEL, LAYOUT_PHASE_DOWNLOAD };
enum layout_counter { LAYOUT_PITCH, LAYOUT_REQUESTED, LAYOUT_RESERVED, LAYOUT_KERNEL_GB_S };

/* One input or output. */
struct array {
    size_t row_bytes, height, depth, rows, bytes;
    char *host; /* flat */

    /* The strategy's: the kernel's view, and the allocations, which hold `block_rows` each. */
    struct array_view view;
    char **blocks;
    size_t block_count, block_rows;
};

struct layout_job {
    struct operands operands;
    struct array arrays[GPUBENCH_MOST_ARRAYS]; /* in the order of those */
    enum array_code code;
    size_t passes, chunks;

    int *disturbed; /* on the device */
    struct l2_flusher l2;
    char *ceiling_host[GPUBENCH_MOST_ARRAYS];

    /* The strategy's: what it has asked the driver for, and any flat buffer that it copies through.
     */
    size_t reserved_bytes;
    char *scratch;
};

extern const struct workload layout_workload;
extern const struct strategy layout_strategies[];

struct footprint layout_footprint(const struct value *values);

static inline size_t array_rows_in_block(const struct array *array, size_t block)
{
    return size_min(array->block_rows, array->rows - block * array->block_rows);
}
