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
                       "Elements per row; floats for the built-in kernels", 1, LIMIT_EXTENT,
                       .smoke = 2500, .label = "elements in a row"},
    [MANAGED_HEIGHT] = {"height", PARAM_COUNT, "1", "Rows per slice, without padding", 1,
                        LIMIT_EXTENT, .smoke = 3, .label = "rows"},
    [MANAGED_DEPTH] = {"depth", PARAM_COUNT, "1", "Number of slices", 1, LIMIT_EXTENT, .smoke = 2,
                       .label = "slices"},
    [MANAGED_KERNEL] =
        {"kernel", PARAM_WORD, "convert",
         "\"convert\" adds a constant, and \"table\" does so through a pointer table; a "
         "plug-in can add your own",
         .words = kernels, .takes_kernels = true},
    [MANAGED_CHUNKS] = {"chunks", PARAM_COUNT, "3",
                        "Arrays that the table kernel's data is split into", 1, LIMIT_REPEATS,
                        .smoke = 3, .label = "chunks", .serves_kernel = managed_works_by_pages},
    [MANAGED_PASSES] = {"passes", PARAM_COUNT, "1", "Kernel launches per exchange", 1,
                        LIMIT_REPEATS, .smoke = 2, .label = "passes"},
    [MANAGED_EXCHANGES] = {"exchanges", PARAM_COUNT, "1",
                           "Write, launch and read cycles per iteration", 1, LIMIT_REPEATS,
                           .smoke = 2, .label = "exchanges"},
    [MANAGED_TOUCH] = {"touch", PARAM_SHARE, "100%",
                       "How many of the pages are accessed, in evenly spread 2 MiB blocks; for the "
                       "kernels \"convert\", \"add\" and \"table\"",
                       1, SHARE_WHOLE, .label = "pages accessed",
                       .serves_kernel = managed_works_by_pages},
    [MANAGED_READBACK] = {"readback", PARAM_SHARE, "100%",
                          "How much of the result the host reads, from its start", 0, SHARE_WHOLE,
                          .label = "part of the result read"},
    [MANAGED_THREADS] = {"threads", PARAM_COUNT, "all",
                         "Host threads that write and read, at least 512 KiB each", 1,
                         LIMIT_THREADS, threads_words, .label = "threads"},
};

const struct suite managed_suite = {
    .name = "managed",
    .help = "The host writes, a kernel runs, the host reads: managed memory or explicit copies?",
    .caveat =
        "`managed`, `managed-prefetch`, `managed-advise` and `system` have no recorded figures "
        "yet.\n`gpubench -c managed` measures them.",
    .params = params,
    .strategies = managed_strategies,
    .phases =
        (const struct phase[]){
            [MANAGED_PHASE_WRITE] = {"write",
                                     "The host writes the inputs, after any migration back",
                                     .hue = HUE_GREY},
            [MANAGED_PHASE_UPLOAD] = {"upload", "H2D copies or prefetches", .on_device = true,
                                      .hue = HUE_BLUE},
            [MANAGED_PHASE_KERNEL] = {"kernel", "All passes, with their page faults",
                                      .on_device = true, .hue = HUE_ORANGE,
                                      .input_phase = "upload"},
            [MANAGED_PHASE_DOWNLOAD] = {"download", "D2H copies or prefetches", .on_device = true,
                                        .hue = HUE_SKY},
            [MANAGED_PHASE_READ] = {"read", "The host reads the result, with its page faults",
                                    .hue = HUE_SAND},
            {NULL},
        },
    .counters = (const struct counter[]){{NULL}},
    .footprint = managed_footprint,
    .workload = &managed_workload,
};
