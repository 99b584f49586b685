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
    [ALLOC_COUNT] = {"count", PARAM_COUNT, "100", "Number of buffers", 1, LIMIT_PIECES, .smoke = 8,
                     .counts_pieces = true, .label = "buffers"},
    [ALLOC_SIZE] = {"size", PARAM_BYTES, "64KiB", "Size of each buffer", 1, LIMIT_BYTES,
                    .smoke = 65536, .label = "buffer size"},
    [ALLOC_SIZES] = {"sizes", PARAM_SIZES, NULL, "A list of buffer sizes; replaces count and size",
                     1, LIMIT_BYTES, .smoke = 65536},
    [ALLOC_MEMORY] = {"memory", PARAM_WORD, "device", "Kind of memory", .words = memories,
                      .label = "kind of memory"},
    [ALLOC_HEAP] = {"heap", PARAM_WORD, "empty",
                    "With \"warm\", the process already holds one small allocation", .words = heaps,
                    .label = "state of the heap"},
    [ALLOC_WORK] =
        {"work", PARAM_WORD, "none",
         "\"add\" uploads the buffers, sums them and downloads the sum; \"fill\" writes each "
         "buffer on its stream",
         .words = works, .label = "work on the buffers"},
    [ALLOC_BUSY] =
        {"busy", PARAM_TIME, "0",
         "Duration of a kernel that runs while the buffers are freed; use with rank_by submit", 0,
         INT64_C(1000000000), .smoke = 100000, .label = "length of the running kernel"},
    [ALLOC_THREADS] = {"threads", PARAM_COUNT, "1", "Host threads that allocate in parallel", 1,
                       LIMIT_THREADS, .label = "threads"},
    [ALLOC_STREAMS] = {"streams", PARAM_COUNT, "1",
                       "Streams that the buffers are assigned to, round-robin", 1, MOST_STREAMS,
                       .label = "streams", .yields_to = "replay_streams"},
    [ALLOC_ALIVE] = {"alive", PARAM_COUNT, NULL,
                     "Most buffers held at once; the oldest is freed first", 1, LIMIT_PIECES,
                     .smoke = 4, .label = "buffers held at once", .yields_to = "replay"},
    [ALLOC_LIMIT] = {"limit", PARAM_BYTES, NULL,
                     "Most memory that a strategy may reserve, to imitate a fuller GPU", 2 * MIB,
                     LIMIT_BYTES, .label = "memory limit"},
    [ALLOC_REPLAY] = {"replay", PARAM_REPLAY, NULL,
                      "A list of calls: n allocates n bytes, -k frees the k-th allocation. "
                      "Replaces count and size",
                      1, LIMIT_BYTES, .smoke = 65536},
    [ALLOC_REPLAY_STREAMS] = {"replay_streams", PARAM_STREAMS, NULL,
                              "The stream of each allocation in replay, from 0", 0,
                              MOST_STREAMS - 1, .needs = "replay"},
};

static const char *excluded(const struct value *values)
{
    const struct value *replay = &values[ALLOC_REPLAY], *streams = &values[ALLOC_REPLAY_STREAMS];
    const bool needs_all_at_once = values[ALLOC_WORK].number == ALLOC_ADD ||
                                   values[ALLOC_BUSY].number != 0 ||
                                   values[ALLOC_THREADS].number != 1;
    if (replay->list && needs_all_at_once)
        return "replay cannot be combined with work=add, busy or threads";
    if (values[ALLOC_ALIVE].given && needs_all_at_once)
        return "alive cannot be combined with work=add, busy or threads, which need every buffer "
               "at once";
    if (streams->list && streams->length != value_count_allocations(replay))
        return "replay_streams needs one number for each allocation of replay, and none for a free";
    if (values[ALLOC_MEMORY].number == ALLOC_PINNED &&
        (values[ALLOC_STREAMS].number > 1 || streams->list ||
         values[ALLOC_WORK].number == ALLOC_FILL))
        return "memory=pinned cannot be combined with streams or work=fill, since pinned memory "
               "belongs to no stream";
    return NULL;
}

const struct suite alloc_suite = {
    .name = "alloc",
    .help = "Allocate and free 256-byte-aligned buffers: one allocation or many?",
    .params = params,
    .strategies = alloc_strategies,
    .phases =
        (const struct phase[]){
            [ALLOC_PHASE_ALLOC] = {"alloc", "Allocating the buffers", .hue = HUE_BLUE},
            [ALLOC_PHASE_WORK] = {"work", "Using them, and launching the busy kernel",
                                  .hue = HUE_ORANGE},
            [ALLOC_PHASE_FREE] = {"free", "Freeing them, with any synchronization", .hue = HUE_SKY},
            {NULL},
        },
    .counters =
        (const struct counter[]){
            [ALLOC_REQUESTED] = {"requested_bytes", "Peak total size of the buffers"},
            [ALLOC_RESERVED] = {COUNTER_RESERVED,
                                "Peak memory taken from the driver, starting from an empty heap"},
            [ALLOC_RETAINED] = {"retained_bytes", "Memory still held between iterations"},
            {NULL},
        },
    .excluded = excluded,
    .footprint = alloc_footprint,
    .workload = &alloc_workload,
    .moves_nothing = true,
};
