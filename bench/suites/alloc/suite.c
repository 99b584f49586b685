#include "base/memory.h"
#include "plan/value.h"
#include "suites/alloc/job.h"
#include "suites/common/bounds.h"
#include "suites/suites.h"

enum { MOST_STREAMS = 1024 };

static const char *const memories[] = {[ALLOC_DEVICE] = "device", [ALLOC_PINNED] = "pinned", NULL};
static const char *const heaps[] = {[ALLOC_EMPTY] = "empty", [ALLOC_WARM] = "warm", NULL};
static const char *const works[] = {
    [ALLOC_NO_WORK] = "none", [ALLOC_ADD] = "add", [ALLOC_FILL] = "fill", NULL};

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
                    "add uploads the buffers, adds them into the first and downloads that; fill "
                    "sets each one's bytes, on its stream",
                    .words = works, .label = "work on the buffers"},
    [ALLOC_BUSY] = {"busy", PARAM_TIME, "0",
                    "The length of a kernel that is running when the buffers are freed; rank by "
                    "submit",
                    0, INT64_C(1000000000), .smoke = 100000,
                    .label = "length of the running kernel"},
    [ALLOC_THREADS] = {"threads", PARAM_COUNT, "1", "Host threads that share the buffers out", 1,
                       LIMIT_THREADS, .label = "threads"},
    [ALLOC_STREAMS] = {"streams", PARAM_COUNT, "1",
                       "Streams that take the buffers in turn; each is used and freed on its own",
                       1, MOST_STREAMS, .label = "streams", .yields_to = "replay_streams"},
    [ALLOC_ALIVE] =
        {"alive", PARAM_COUNT, NULL,
         "The most buffers held at once: the oldest is freed before another is allocated", 1,
         LIMIT_PIECES, .smoke = 4, .label = "buffers held at once", .yields_to = "replay"},
    [ALLOC_LIMIT] = {"limit", PARAM_BYTES, NULL,
                     "The memory that a strategy may reserve, as on a smaller or fuller GPU",
                     2 * MIB, LIMIT_BYTES, .label = "memory limit"},
    [ALLOC_REPLAY] = {"replay", PARAM_REPLAY, NULL,
                      "Calls in order, in place of count and size: n allocates n bytes, and -k "
                      "frees the k-th allocation",
                      1, LIMIT_BYTES, .smoke = 65536},
    [ALLOC_REPLAY_STREAMS] = {"replay_streams", PARAM_STREAMS, NULL,
                              "The stream of each allocation of replay, counted from 0", 0,
                              MOST_STREAMS - 1, .needs = "replay"},
};

static const char *excluded(const struct value *values)
{
    const struct value *replay = &values[ALLOC_REPLAY], *streams = &values[ALLOC_REPLAY_STREAMS];
    const bool needs_all_at_once = values[ALLOC_WORK].number == ALLOC_ADD ||
                                   values[ALLOC_BUSY].number != 0 ||
                                   values[ALLOC_THREADS].number != 1;
    if (replay->list && needs_all_at_once)
        return "a replay is one thread's calls and nothing else, so it takes no work=add, busy or "
               "threads";
    if (values[ALLOC_ALIVE].given && needs_all_at_once)
        return "work=add, busy and threads need every buffer at once, so they take no alive";
    if (streams->list && streams->length != value_count_allocations(replay))
        return "replay_streams needs one number for each allocation of replay, and none for a free";
    if (values[ALLOC_MEMORY].number == ALLOC_PINNED &&
        (values[ALLOC_STREAMS].number > 1 || streams->list ||
         values[ALLOC_WORK].number == ALLOC_FILL))
        return "pinned memory belongs to no stream, so it takes no streams or work=fill";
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
            [ALLOC_RESERVED] = {COUNTER_RESERVED,
                                "The most that the strategy holds, on an empty heap"},
            [ALLOC_RETAINED] = {"retained_bytes", "What it still holds between uses"},
            {NULL},
        },
    .excluded = excluded,
    .footprint = alloc_footprint,
    .workload = &alloc_workload,
    .moves_nothing = true,
};
