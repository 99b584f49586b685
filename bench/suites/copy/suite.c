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
    [COPY_COUNT] = {"count", PARAM_COUNT, "1000", "Pieces", 1, LIMIT_PIECES, .smoke = 24,
                    .counts_pieces = true, .label = "pieces", .yields_to = "faces"},
    [COPY_SIZE] = {"size", PARAM_BYTES, "1KiB", "The size of each piece, or of a grid's elements",
                   0, LIMIT_BYTES, .smoke = 20001, .label = "piece size"},
    [COPY_SIZES] = {"sizes", PARAM_SIZES, NULL, "Each piece's own size, in place of count and size",
                    0, LIMIT_BYTES, .smoke = 20001, .yields_to = "faces"},
    [COPY_SPREAD] = {"spread", PARAM_SHARE, "0%",
                     "Sizes vary at random by up to this share; their total stays the same", 0,
                     SHARE_WHOLE, .label = "spread of the sizes", .yields_to = "faces"},
    [COPY_FROM] = {"from", PARAM_WORD, "pageable",
                   "The source's memory; a file is mapped, and in the page cache", .words = sources,
                   .label = "source memory"},
    [COPY_TO] = {"to", PARAM_WORD, "device", "The destination's memory", .words = kinds,
                 .label = "destination memory"},
    [COPY_FROM_LAYOUT] = {"from_layout", PARAM_WORD, "shuffled",
                          "The source: with gaps in random order, end to end, with gaps in order, "
                          "or an allocation for each piece",
                          .words = layouts, .label = "source layout", .yields_to = "faces"},
    [COPY_TO_LAYOUT] = {"to_layout", PARAM_WORD, "contiguous", "The same for the destination",
                        .words = layouts, .label = "destination layout", .yields_to = "faces"},
    [COPY_RUN] = {"run", PARAM_COUNT, "1", "Pieces that touch before each gap", 1, LIMIT_PIECES,
                  .label = "adjacent pieces", .yields_to = "faces"},
    [COPY_GAP] = {"gap", PARAM_BYTES, "64", "The size of each gap", 0, LIMIT_BYTES, .smoke = 4096,
                  .label = "gap between pieces", .yields_to = "faces"},
    [COPY_THREADS] =
        {"threads", PARAM_COUNT, "all",
         "Host threads that pack; all leaves the number to gpucopy, except for pipeline", 1,
         LIMIT_THREADS, threads_words, .label = "threads"},
    [COPY_CACHE] = {"cache", PARAM_WORD, "warm",
                    "Whether the source stays in the CPU's cache or the GPU's L2 between uses",
                    .words = caches, .label = "cache"},
    [COPY_BESIDE] = {"beside", PARAM_WORD, "none",
                     "Kernels that fill the GPU during each use: bound by memory like decoding, or "
                     "by arithmetic like a matrix product",
                     .words = neighbours, .label = "neighbour"},
    [COPY_DUPLEX] = {"duplex", PARAM_WORD, "no",
                     "Whether the same job runs the other way at the same time, on other buffers",
                     .words = answers, .label = "both ways at once"},
    [COPY_PIECES] = {"pieces", PARAM_WORD, "fixed",
                     "Whether each use brings a new list, with each shuffled side in another order",
                     .words = lists, .label = "list of pieces"},
    [COPY_TO_PAGES] =
        {"to_pages", PARAM_WORD, "touched",
         "Whether a pageable destination has been written before, or is new for each use",
         .words = pages, .label = "destination pages"},
    [COPY_WIDTH] = {"width", PARAM_COUNT, "64", "The grid's elements along x, which lie end to end",
                    1, LIMIT_EXTENT, .smoke = 7, .label = "elements along x", .needs = "faces"},
    [COPY_HEIGHT] = {"height", PARAM_COUNT, "64", "The grid's elements along y", 1, LIMIT_EXTENT,
                     .smoke = 5, .counts_pieces = true, .label = "elements along y",
                     .needs = "faces"},
    [COPY_DEPTH] = {"depth", PARAM_COUNT, "64", "The grid's elements along z", 1, LIMIT_EXTENT,
                    .smoke = 4, .counts_pieces = true, .label = "elements along z",
                    .needs = "faces"},
    [COPY_HALO] = {"halo", PARAM_COUNT, "1", "A face's thickness", 1, LIMIT_EXTENT, .smoke = 2,
                   .label = "layers", .needs = "faces"},
    [COPY_FACES] = {"faces", PARAM_WORD, NULL,
                    "In place of a list: one face of a 3D grid on the device, or all six. On the "
                    "other side they lie end to end",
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
        return "a grid's faces stay where they are, so their pieces cannot be changing";
    return NULL;
}

static const char *excluded(const struct value *values)
{
    const int64_t from = values[COPY_FROM].number, to = values[COPY_TO].number;
    const int64_t from_layout = values[COPY_FROM_LAYOUT].number;
    if (from != MEMORY_DEVICE && to != MEMORY_DEVICE)
        return "a copy from host to host does not involve the GPU";
    if (from == COPY_FROM_FILE && values[COPY_DUPLEX].number)
        return "a file is only read, so a copy from it cannot be duplex";
    if (from == COPY_FROM_FILE && from_layout == COPY_SEPARATE)
        return "a file is one mapping, so its pieces cannot be separate";
    if (values[COPY_TO_PAGES].number == COPY_FRESH && to != MEMORY_PAGEABLE)
        return "only a pageable destination can have fresh pages";
    if (values[COPY_FACES].given)
        return excluded_grid(values);
    if (values[COPY_PIECES].number == COPY_CHANGING && from_layout != COPY_SHUFFLED &&
        values[COPY_TO_LAYOUT].number != COPY_SHUFFLED)
        return "changing pieces need a side whose layout is shuffled";
    return NULL;
}

static const char *lacks_neighbour(const struct value *values)
{
    return values[COPY_BESIDE].number
               ? NULL
               : "to be ranked by stall, a case needs a neighbour: set beside";
}

const struct suite copy_suite = {
    .name = "copy",
    .help = "Move many pieces: merged or split copies",
    .params = params,
    .strategies = copy_strategies,
    .phases = (const struct phase[]){{NULL}},
    .series =
        (const struct extra_series[]){
            {"stall", "The time that one use adds to the neighbour; it may be negative",
             lacks_neighbour},
            {"cpu", "The processor time of all the process's threads in one use"},
            {NULL},
        },
    .counters =
        (const struct counter[]){
            [COPY_COPIES] = {"copies", "Transfers and kernel launches issued in one use"},
            {NULL},
        },
    .excluded = excluded,
    .footprint = copy_footprint,
    .workload = &copy_workload,
};
