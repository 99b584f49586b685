#include "suites/alloc/job.h"
#include "suites/common/bounds.h"
#include "suites/suites.h"

static const char *const memories[] = {[ALLOC_DEVICE] = "device", [ALLOC_PINNED] = "pinned", NULL};
static const char *const heaps[] = {[ALLOC_EMPTY] = "empty", [ALLOC_WARM] = "warm", NULL};
static const char *const works[] = {[ALLOC_NO_WORK] = "none", [ALLOC_ADD] = "add", NULL};

static const struct param params[ALLOC_PARAMS + 1] = {
    [ALLOC_COUNT] = {"count", PARAM_COUNT, "100", "Buffers", 1, LIMIT_PIECES, .smoke = 8,
                     .counts_pieces = true, .label = "buffers"},
    [ALLOC_SIZE] = {"size", PARAM_BYTES, "64KiB", "The size of each buffer", 1, LIMIT_BYTES,
                    .smoke = 65536, .label = "buffer size"},
    [ALLOC_SIZES] = {"sizes", PARAM_SIZES, NULL,
                     "Each buffer's own size, in place of count and size", 1, LIMIT_BYTES,
                     .smoke = 65536},
    [ALLOC_MEMORY] = {"memory", PARAM_WORD, "device", "The kind of memory", .words = memories,
                      .label = "kind of memory"},
    [ALLOC_HEAP] = {"heap", PARAM_WORD, "empty",
                    "Whether the process already holds a small allocation of that kind",
                    .words = heaps, .label = "state of the heap"},
    [ALLOC_WORK] = {"work", PARAM_WORD, "none",
                    "Whether to upload the buffers, add them into the first and download that",
                    .words = works, .label = "work on the buffers"},
    [ALLOC_BUSY] = {"busy", PARAM_TIME, "0",
                    "The length of a kernel that is running when the buffers are freed; rank by "
                    "submit",
                    0, INT64_C(1000000000), .smoke = 100000,
                    .label = "length of the running kernel"},
    [ALLOC_THREADS] = {"threads", PARAM_COUNT, "1", "Host threads that share the buffers out", 1,
                       LIMIT_THREADS, .label = "threads"},
    [ALLOC_REPLAY] = {"replay", PARAM_REPLAY, NULL,
                      "Calls in order, in place of count and size: n allocates n bytes, and -k "
                      "frees the k-th allocation",
                      1, LIMIT_BYTES, .smoke = 65536},
};

static const char *excluded(const struct value *values)
{
    if (values[ALLOC_REPLAY].list &&
        (values[ALLOC_WORK].number != ALLOC_NO_WORK || values[ALLOC_BUSY].number != 0 ||
         values[ALLOC_THREADS].number != 1))
        return "a replay is one thread's calls and nothing else, so it takes no work, busy or "
               "threads";
    return NULL;
}

const struct suite alloc_suite = {
    .name = "alloc",
    .help = "Get buffers aligned to 256 bytes and give them back: one allocation or many",
    .params = params,
    .strategies = alloc_strategies,
    .phases =
        (const struct phase[]){
            [ALLOC_PHASE_ALLOC] = {"alloc", "Getting the buffers", .hue = HUE_BLUE},
            [ALLOC_PHASE_WORK] = {"work", "Any work on them, and starting the busy kernel",
                                  .hue = HUE_ORANGE},
            [ALLOC_PHASE_FREE] = {"free", "Giving them back, and any wait that this needs",
                                  .hue = HUE_SKY},
            {NULL},
        },
    .counters =
        (const struct counter[]){
            [ALLOC_REQUESTED] = {"requested_bytes", "The most that the buffers need at one time"},
            [ALLOC_RESERVED] = {"reserved_bytes",
                                "The most that the strategy holds, on an empty heap"},
            [ALLOC_RETAINED] = {"retained_bytes", "What it still holds between uses"},
            {NULL},
        },
    .excluded = excluded,
    .footprint = alloc_footprint,
    .workload = &alloc_workload,
    .moves_nothing = true,
};
