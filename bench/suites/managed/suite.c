#include "suites/common/bounds.h"
#include "suites/common/threads.h"
#include "suites/managed/job.h"
#include "suites/suites.h"

/* Those that work by pages, and then those of the layout suite. */
static const char *const kernels[] = {[FIELD_CONVERT] = "convert",
                                      [FIELD_ADD] = "add",
                                      [FIELD_TABLE] = "table",
                                      "matvec",
                                      "stencil",
                                      "transpose",
                                      NULL};

static const struct param params[MANAGED_PARAMS + 1] = {
    [MANAGED_WIDTH] = {"width", PARAM_COUNT, "1048576",
                       "Elements in a row; the built-in kernels' are floats", 1, LIMIT_EXTENT,
                       .smoke = 2500, .label = "elements in a row"},
    [MANAGED_HEIGHT] = {"height", PARAM_COUNT, "1", "Rows in a slice; arrays are flat", 1,
                        LIMIT_EXTENT, .smoke = 3, .label = "rows"},
    [MANAGED_DEPTH] = {"depth", PARAM_COUNT, "1", "Slices", 1, LIMIT_EXTENT, .smoke = 2,
                       .label = "slices"},
    [MANAGED_KERNEL] = {"kernel", PARAM_WORD, "convert",
                        "Celsius to Kelvin, add two arrays, convert through a table of arrays, a "
                        "kernel of the layout suite, or a plug-in's",
                        .words = kernels, .takes_kernels = true},
    [MANAGED_CHUNKS] = {"chunks", PARAM_COUNT, "3",
                        "Arrays behind the table, which share the floats out", 1, LIMIT_REPEATS,
                        .smoke = 3, .label = "chunks", .serves_kernel = managed_works_by_pages},
    [MANAGED_PASSES] = {"passes", PARAM_COUNT, "1", "Runs of the kernel in each exchange", 1,
                        LIMIT_REPEATS, .smoke = 2, .label = "passes"},
    [MANAGED_EXCHANGES] = {"exchanges", PARAM_COUNT, "1",
                           "Times that the host writes, waits and reads in one use", 1,
                           LIMIT_REPEATS, .smoke = 2, .label = "exchanges"},
    [MANAGED_TOUCH] =
        {"touch", PARAM_SHARE, "100%",
         "The share of the pages that convert, add or table visits, in runs of 2 MiB spread evenly",
         1, SHARE_WHOLE, .label = "share of the pages visited",
         .serves_kernel = managed_works_by_pages},
    [MANAGED_READBACK] = {"readback", PARAM_SHARE, "100%",
                          "The share of the result that the host reads, from its start", 0,
                          SHARE_WHOLE, .label = "share of the result read"},
    [MANAGED_THREADS] = {"threads", PARAM_COUNT, "all",
                         "Host threads that write and read, each at least 512 KiB", 1,
                         LIMIT_THREADS, threads_words, .label = "threads"},
};

const struct suite managed_suite = {
    .name = "managed",
    .help = "The host writes, a kernel runs, the host reads: managed or explicit memory",
    .caveat =
        "`managed`, `managed-prefetch`, `managed-advise` and `system` have no recorded figures "
        "yet.\n`gpubench -c managed` measures them.",
    .params = params,
    .strategies = managed_strategies,
    .phases =
        (const struct phase[]){
            [MANAGED_PHASE_WRITE] =
                {"write", "The host's threads write the inputs, once any pages have come back",
                 .hue = HUE_GREY},
            [MANAGED_PHASE_UPLOAD] = {"upload", "Copies or prefetches to the device",
                                      .on_device = true, .hue = HUE_BLUE},
            [MANAGED_PHASE_KERNEL] = {"kernel", "All passes, with their page faults",
                                      .on_device = true, .hue = HUE_ORANGE,
                                      .input_phase = "upload"},
            [MANAGED_PHASE_DOWNLOAD] = {"download", "Copies or prefetches to the host",
                                        .on_device = true, .hue = HUE_SKY},
            [MANAGED_PHASE_READ] = {"read",
                                    "The host's threads read the result, with their page faults",
                                    .hue = HUE_SAND},
            {NULL},
        },
    .counters = (const struct counter[]){{NULL}},
    .footprint = managed_footprint,
    .workload = &managed_workload,
};
