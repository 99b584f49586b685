#include "suites/common/bounds.h"
#include "suites/common/threads.h"
#include "suites/copy/job.h"
#include "suites/suites.h"

static const char *const kinds[] = {
    [MEMORY_PAGEABLE] = "pageable", [MEMORY_PINNED] = "pinned", [MEMORY_DEVICE] = "device", NULL};
static const char *const layouts[] = {[COPY_SHUFFLED] = "shuffled",
                                      [COPY_CONTIGUOUS] = "contiguous",
                                      [COPY_STRIDED] = "strided",
                                      [COPY_SEPARATE] = "separate",
                                      NULL};
static const char *const caches[] = {[COPY_WARM] = "warm", [COPY_COLD] = "cold", NULL};

static const struct param params[COPY_PARAMS + 1] = {
    [COPY_COUNT] = {"count", PARAM_COUNT, "1000", "Pieces", 1, LIMIT_PIECES, .smoke = 24,
                    .counts_pieces = true, .label = "pieces"},
    [COPY_SIZE] = {"size", PARAM_BYTES, "1KiB", "The size of each piece", 0, LIMIT_BYTES,
                   .smoke = 20001, .label = "piece size"},
    [COPY_SIZES] = {"sizes", PARAM_SIZES, NULL, "Each piece's own size, in place of count and size",
                    0, LIMIT_BYTES, .smoke = 20001},
    [COPY_SPREAD] = {"spread", PARAM_SHARE, "0%",
                     "Sizes vary at random by up to this share; their total stays the same", 0,
                     SHARE_WHOLE, .label = "spread of the sizes"},
    [COPY_FROM] = {"from", PARAM_WORD, "pageable", "The source's memory", .words = kinds},
    [COPY_TO] = {"to", PARAM_WORD, "device", "The destination's memory", .words = kinds},
    [COPY_FROM_LAYOUT] = {"from_layout", PARAM_WORD, "shuffled",
                          "The source: with gaps in random order, end to end, with gaps in order, "
                          "or an allocation for each piece",
                          .words = layouts},
    [COPY_TO_LAYOUT] = {"to_layout", PARAM_WORD, "contiguous", "The same for the destination",
                        .words = layouts},
    [COPY_RUN] = {"run", PARAM_COUNT, "1", "Pieces that touch before each gap", 1, LIMIT_PIECES,
                  .label = "adjacent pieces"},
    [COPY_GAP] = {"gap", PARAM_BYTES, "64", "The size of each gap", 0, LIMIT_BYTES, .smoke = 4096,
                  .label = "gap between pieces"},
    [COPY_THREADS] = {"threads", PARAM_COUNT, "all", "Host threads for pipeline", 1, LIMIT_THREADS,
                      threads_words, .label = "threads"},
    [COPY_CACHE] = {"cache", PARAM_WORD, "warm",
                    "Whether the source stays in the CPU's cache or the GPU's L2 between uses",
                    .words = caches},
};

static const char *excluded(const struct value *values)
{
    if (values[COPY_FROM].number != MEMORY_DEVICE && values[COPY_TO].number != MEMORY_DEVICE)
        return "a copy from host to host does not involve the GPU";
    return NULL;
}

const struct suite copy_suite = {
    .name = "copy",
    .help = "Move many pieces: merged or split copies",
    .params = params,
    .strategies = copy_strategies,
    .phases = (const struct phase[]){{NULL}},
    .counters =
        (const struct counter[]){
            [COPY_COPIES] = {"copies", "Transfers and kernel launches issued in one use"},
            {NULL},
        },
    .excluded = excluded,
    .footprint = copy_footprint,
    .workload = &copy_workload,
};
