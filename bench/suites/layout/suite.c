#include "suites/common/bounds.h"
#include "suites/common/own.h"
#include "suites/layout/job.h"
#include "suites/suites.h"

static const char *const types[] = {
    [ELEMENT_F32] = "f32", [ELEMENT_F64] = "f64", [ELEMENT_U8] = "u8", NULL};
static const char *const kernels[] = {"add", "matvec", "stencil", "transpose", NULL};
static const char *const codes[] = {
    [CODE_PLAIN] = "plain", [CODE_COLUMNS] = "columns", [CODE_TUNED] = "tuned", NULL};
static const char *const hosts[] = {
    [MEMORY_PAGEABLE] = "pageable", [MEMORY_PINNED] = "pinned", NULL};

static bool is_built_in(const struct value *values)
{
    return !values[LAYOUT_KERNEL].plugged;
}

static const struct param params[LAYOUT_PARAMS + 1] = {
    [LAYOUT_WIDTH] = {"width", PARAM_COUNT, "1000", "Elements in a row", 1, LIMIT_EXTENT,
                      .smoke = 70, .label = "columns"},
    [LAYOUT_HEIGHT] = {"height", PARAM_COUNT, "1000", "Rows in a slice", 1, LIMIT_EXTENT,
                       .smoke = 19, .counts_pieces = true, .label = "rows"},
    [LAYOUT_DEPTH] = {"depth", PARAM_COUNT, "1", "Slices", 1, LIMIT_EXTENT, .smoke = 2,
                      .counts_pieces = true, .label = "slices"},
    [LAYOUT_TYPE] = {"type", PARAM_WORD, "f32", "The elements' type", .words = types,
                     .label = "element type", .serves_kernel = is_built_in},
    [LAYOUT_KERNEL] = {"kernel", PARAM_WORD, "add",
                       "Add two arrays, multiply by a vector, sum each element's neighbours, "
                       "transpose each slice, or a plug-in's kernel",
                       .words = kernels, .takes_kernels = true},
    [LAYOUT_CODE] = {"code", PARAM_WORD, "plain",
                     "Threads and blocks along the rows, the same down the columns, or code tuned "
                     "for each layout",
                     .words = codes, .label = "kernel code", .serves_kernel = is_built_in},
    [LAYOUT_HOST] = {"host", PARAM_WORD, "pinned", "The host's memory", .words = hosts,
                     .label = "host memory"},
    [LAYOUT_PASSES] = {"passes", PARAM_COUNT, "1", "Runs of the kernel between upload and download",
                       1, LIMIT_REPEATS, .smoke = 2, .label = "passes"},
    [LAYOUT_CHUNKS] = {"chunks", PARAM_COUNT, "3", "Allocations for the strategy chunks", 1,
                       LIMIT_REPEATS, .label = "chunks"},
};

const struct suite layout_suite = {
    .name = "layout",
    .help = "Upload an array, run a kernel over it, download the result: pitched or linear",
    .params = params,
    .strategies = layout_strategies,
    .phases =
        (const struct phase[]){
            [LAYOUT_PHASE_UPLOAD] = {"upload", "The inputs' way to the device", .on_device = true,
                                     .hue = HUE_BLUE},
            [LAYOUT_PHASE_KERNEL] = {"kernel", "All passes, the first from an empty L2",
                                     .on_device = true, .hue = HUE_ORANGE, .rate = "kernel_gb_s",
                                     .input_phase = "upload"},
            [LAYOUT_PHASE_DOWNLOAD] = {"download", "The result's way back", .on_device = true,
                                       .hue = HUE_SKY},
            {NULL},
        },
    .counters =
        (const struct counter[]){
            [LAYOUT_PITCH] = {"pitch",
                              "Bytes that a row of the first input takes, with its padding"},
            [LAYOUT_REQUESTED] = {"requested_bytes", "The arrays' elements"},
            [LAYOUT_RESERVED] =
                {"reserved_bytes",
                 "What the strategy asks the driver for, padding and tables included"},
            [LAYOUT_KERNEL_GB_S] =
                {"kernel_gb_s",
                 "The elements read and written, each once a pass, over the kernel's time"},
            {NULL},
        },
    .footprint = layout_footprint,
    .workload = &layout_workload,
};
