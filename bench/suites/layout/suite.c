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
    [LAYOUT_WIDTH] = {"width", PARAM_COUNT, "1000", "Elements per row", 1, LIMIT_EXTENT,
                      .smoke = 70, .label = "columns"},
    [LAYOUT_HEIGHT] = {"height", PARAM_COUNT, "1000", "Rows per slice", 1, LIMIT_EXTENT,
                       .smoke = 19, .counts_pieces = true, .label = "rows"},
    [LAYOUT_DEPTH] = {"depth", PARAM_COUNT, "1", "Number of slices", 1, LIMIT_EXTENT, .smoke = 2,
                      .counts_pieces = true, .label = "slices"},
    [LAYOUT_TYPE] = {"type", PARAM_WORD, "f32", "Element type", .words = types,
                     .label = "element type", .serves_kernel = is_built_in},
    [LAYOUT_KERNEL] = {"kernel", PARAM_WORD, "add", "The kernel to run; a plug-in can add your own",
                       .words = kernels, .takes_kernels = true},
    [LAYOUT_CODE] = {"code", PARAM_WORD, "plain",
                     "Threads run along the rows (coalesced) or down the columns, or the kernel is "
                     "tuned per layout",
                     .words = codes, .label = "kernel code", .serves_kernel = is_built_in},
    [LAYOUT_HOST] = {"host", PARAM_WORD, "pinned", "Kind of host memory", .words = hosts,
                     .label = "host memory"},
    [LAYOUT_PASSES] = {"passes", PARAM_COUNT, "1", "Kernel launches between upload and download", 1,
                       LIMIT_REPEATS, .smoke = 2, .label = "passes"},
    [LAYOUT_CHUNKS] = {"chunks", PARAM_COUNT, "3", "Allocations in the chunks strategy", 1,
                       LIMIT_REPEATS, .label = "chunks"},
};

const struct suite layout_suite = {
    .name = "layout",
    .help = "Upload an array, run a kernel on it, download the result: pitched or linear?",
    .params = params,
    .strategies = layout_strategies,
    .phases =
        (const struct phase[]){
            [LAYOUT_PHASE_UPLOAD] = {"upload", "H2D copy of the inputs", .on_device = true,
                                     .hue = HUE_BLUE},
            [LAYOUT_PHASE_KERNEL] = {"kernel", "All passes, starting with a cold L2",
                                     .on_device = true, .hue = HUE_ORANGE, .rate = "kernel_gb_s",
                                     .input_phase = "upload"},
            [LAYOUT_PHASE_DOWNLOAD] = {"download", "D2H copy of the result", .on_device = true,
                                       .hue = HUE_SKY},
            {NULL},
        },
    .counters =
        (const struct counter[]){
            [LAYOUT_PITCH] = {"pitch", "Bytes per row of the first input, with padding"},
            [LAYOUT_REQUESTED] = {"requested_bytes", "Size of the arrays without padding"},
            [LAYOUT_RESERVED] = {"reserved_bytes",
                                 "Device memory allocated, with padding and tables"},
            [LAYOUT_KERNEL_GB_S] =
                {"kernel_gb_s",
                 "Effective bandwidth: bytes read and written, divided by kernel time"},
            {NULL},
        },
    .footprint = layout_footprint,
    .workload = &layout_workload,
};
