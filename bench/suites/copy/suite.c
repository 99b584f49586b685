#include "measure/neighbour.h"
#include "suites/common/bounds.h"
#include "suites/common/threads.h"
#include "suites/copy/prepare.h"
#include "suites/suites.h"

static const char *const kinds[] = {
    [MEMORY_PAGEABLE] = "pageable", [MEMORY_PINNED] = "pinned", [MEMORY_DEVICE] = "device", NULL};
static const char *const sources[] = {[MEMORY_PAGEABLE] = "pageable",
                                      [MEMORY_PINNED] = "pinned",
                                      [MEMORY_DEVICE] = "device",
                                      [COPY_FROM_FILE] = "file",
                                      NULL};
static const char *const layouts[] = {[COPY_SHUFFLED] = "shuffled",
                                      [COPY_CONTIGUOUS] = "contiguous",
                                      [COPY_STRIDED] = "strided",
                                      [COPY_SEPARATE] = "separate",
                                      NULL};
static const char *const caches[] = {[COPY_WARM] = "warm", [COPY_COLD] = "cold", NULL};
static const char *const neighbours[] = {[NEIGHBOUR_NONE] = "none",
                                         [NEIGHBOUR_MEMORY] = "memory",
                                         [NEIGHBOUR_COMPUTE] = "compute",
                                         NULL};
static const char *const answers[] = {"no", "yes", NULL};
static const char *const lists[] = {[COPY_FIXED] = "fixed", [COPY_CHANGING] = "changing", NULL};
static const char *const pages[] = {[COPY_TOUCHED] = "touched", [COPY_FRESH] = "fresh", NULL};
static const char *const faces[] = {
    [COPY_FACE_X] = "x", [COPY_FACE_Y] = "y", [COPY_FACE_Z] = "z", [COPY_ALL_FACES] = "all", NULL};

static const struct param params[COPY_PARAMS + 1] = {
    [COPY_COUNT] = {"count", PARAM_COUNT, "1000",
                    "Number of pieces; a piece is one source, destination and size", 1,
                    LIMIT_PIECES, .smoke = 24, .counts_pieces = true, .label = "pieces",
                    .yields_to = "faces"},
    [COPY_SIZE] = {"size", PARAM_BYTES, "1KiB", "Size of each piece, or of a grid element", 0,
                   LIMIT_BYTES, .smoke = 20001, .label = "piece size"},
    [COPY_SIZES] = {"sizes", PARAM_SIZES, NULL, "A list of piece sizes; replaces count and size", 0,
                    LIMIT_BYTES, .smoke = 20001, .yields_to = "faces"},
    [COPY_SPREAD] = {"spread", PARAM_SHARE, "0%",
                     "Random variation of the sizes; their total stays the same", 0, SHARE_WHOLE,
                     .label = "spread of the sizes", .yields_to = "faces"},
    [COPY_FROM] = {"from", PARAM_WORD, "pageable",
                   "Source memory; a file is mapped and already in the page cache",
                   .words = sources, .label = "source memory"},
    [COPY_TO] = {"to", PARAM_WORD, "device", "Destination memory", .words = kinds,
                 .label = "destination memory"},
    [COPY_FROM_LAYOUT] = {"from_layout", PARAM_WORD, "shuffled",
                          "Source pieces lie in random order with gaps, back to back, in order "
                          "with gaps, or in one allocation each",
                          .words = layouts, .label = "source layout", .yields_to = "faces"},
    [COPY_TO_LAYOUT] = {"to_layout", PARAM_WORD, "contiguous", "The same for the destination",
                        .words = layouts, .label = "destination layout", .yields_to = "faces"},
    [COPY_RUN] = {"run", PARAM_COUNT, "1", "Adjacent pieces between two gaps", 1, LIMIT_PIECES,
                  .label = "adjacent pieces", .yields_to = "faces"},
    [COPY_GAP] = {"gap", PARAM_BYTES, "64", "Size of each gap", 0, LIMIT_BYTES, .smoke = 4096,
                  .label = "gap between pieces", .yields_to = "faces"},
    [COPY_THREADS] =
        {"threads", PARAM_COUNT, "all",
         "Host threads that pack; \"all\" lets gpucopy choose, except in the strategy \"pipeline\"",
         1, LIMIT_THREADS, threads_words, .label = "threads"},
    [COPY_CACHE] =
        {"cache", PARAM_WORD, "warm",
         "With \"cold\", the source is flushed from the CPU cache or L2 before each iteration",
         .words = caches, .label = "cache"},
    [COPY_BESIDE] = {"beside", PARAM_WORD, "none",
                     "Concurrent kernels that fill the GPU: memory-bound like LLM decoding, or "
                     "compute-bound like GEMM",
                     .words = neighbours, .label = "neighbour"},
    [COPY_DUPLEX] = {"duplex", PARAM_WORD, "no",
                     "Also copy in the opposite direction at the same time", .words = answers,
                     .label = "both ways at once"},
    [COPY_PIECES] = {"pieces", PARAM_WORD, "fixed",
                     "With \"changing\", the pieces are reshuffled before each iteration",
                     .words = lists, .label = "list of pieces"},
    [COPY_TO_PAGES] = {"to_pages", PARAM_WORD, "touched",
                       "With \"fresh\", a pageable destination is newly mapped for each iteration",
                       .words = pages, .label = "destination pages"},
    [COPY_WIDTH] = {"width", PARAM_COUNT, "64", "Grid elements along x, the contiguous axis", 1,
                    LIMIT_EXTENT, .smoke = 7, .label = "elements along x", .needs = "faces"},
    [COPY_HEIGHT] = {"height", PARAM_COUNT, "64", "Grid elements along y", 1, LIMIT_EXTENT,
                     .smoke = 5, .counts_pieces = true, .label = "elements along y",
                     .needs = "faces"},
    [COPY_DEPTH] = {"depth", PARAM_COUNT, "64", "Grid elements along z", 1, LIMIT_EXTENT,
                    .smoke = 4, .counts_pieces = true, .label = "elements along z",
                    .needs = "faces"},
    [COPY_HALO] = {"halo", PARAM_COUNT, "1", "Face thickness, in elements", 1, LIMIT_EXTENT,
                   .smoke = 2, .label = "layers", .needs = "faces"},
    [COPY_FACES] = {"faces", PARAM_WORD, NULL,
                    "Copy one face of a 3D device grid, or all six, to or from a packed buffer",
                    .words = faces, .label = "faces"},
};

static const char *excluded_grid(const struct value *values)
{
    const int64_t which = values[COPY_FACES].number;
    if (values[COPY_SIZE].number == 0)
        return "a grid's elements cannot have a size of 0";
    for (int64_t axis = COPY_FACE_X; axis <= COPY_FACE_Z; axis++)
        if ((which == axis || which == COPY_ALL_FACES) &&
            values[COPY_HALO].number > values[COPY_WIDTH + axis].number)
            return "the halo is thicker than the grid";
    if (values[COPY_PIECES].number == COPY_CHANGING)
        return "faces cannot be combined with pieces=changing";
    return NULL;
}

static const char *excluded(const struct value *values)
{
    const int64_t from = values[COPY_FROM].number, to = values[COPY_TO].number;
    const int64_t from_layout = values[COPY_FROM_LAYOUT].number;
    if (from != MEMORY_DEVICE && to != MEMORY_DEVICE)
        return "a copy from host to host does not involve the GPU";
    if (from == COPY_FROM_FILE && values[COPY_DUPLEX].number)
        return "from=file cannot be combined with duplex=yes, since the file is read-only";
    if (from == COPY_FROM_FILE && from_layout == COPY_SEPARATE)
        return "from=file cannot be combined with from_layout=separate, since a file is one "
               "mapping";
    if (values[COPY_TO_PAGES].number == COPY_FRESH && to != MEMORY_PAGEABLE)
        return "to_pages=fresh needs to=pageable";
    if (values[COPY_FACES].given)
        return excluded_grid(values);
    if (values[COPY_PIECES].number == COPY_CHANGING && from_layout != COPY_SHUFFLED &&
        values[COPY_TO_LAYOUT].number != COPY_SHUFFLED)
        return "pieces=changing needs from_layout=shuffled or to_layout=shuffled";
    return NULL;
}

static const char *lacks_neighbour(const struct value *values)
{
    return values[COPY_BESIDE].number
               ? NULL
               : "ranking by stall needs concurrent kernels: set beside to memory or compute";
}

const struct suite copy_suite = {
    .name = "copy",
    .help = "Copy many pieces H2D, D2H or D2D: merged or split copies?",
    .params = params,
    .strategies = copy_strategies,
    .phases = (const struct phase[]){{NULL}},
    .series =
        (const struct extra_series[]){
            {"stall",
             "How much one iteration delays the concurrent kernels; noise can make it negative",
             lacks_neighbour},
            {"cpu", "CPU time of all threads in one iteration"},
            {NULL},
        },
    .counters =
        (const struct counter[]){
            [COPY_COPIES] = {"copies", "Copies and kernel launches per iteration"},
            {NULL},
        },
    .excluded = excluded,
    .footprint = copy_footprint,
    .workload = &copy_workload,
};
