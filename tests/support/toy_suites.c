#include "tests/support/toy_suites.h"

#include "base/memory.h"

static const char *const places[] = {"host", "device", NULL};

static const struct param move_params[] = {
    {"count", PARAM_COUNT, "100", "Pieces", 1, 10000000, .smoke = 8},
    {"size", PARAM_BYTES, "1KiB", "Bytes in a piece", 0, INT64_MAX, .smoke = 4096},
    {"sizes", PARAM_SIZES, NULL, "Each piece's size", 0, GIB, .smoke = 4096},
    {"replay", PARAM_REPLAY, NULL, "Allocations and frees", 1, GIB, .smoke = 4096},
    {"from", PARAM_WORD, "host", "The source", .words = places},
    {"to", PARAM_WORD, "device", "The destination", .words = places},
    {"threads", PARAM_COUNT, "all", "Threads", 1, 64, (const char *const[]){"all", NULL}},
    {"busy", PARAM_TIME, "0", "A kernel's length", 0, 10000000000},
    {"spread", PARAM_SHARE, "0%", "How sizes vary", 0, SHARE_WHOLE},
    {NULL},
};

static const char *move_excluded(const struct value *values)
{
    return values[TOY_FROM].number == 0 && values[TOY_TO].number == 0 ? "host to host" : NULL;
}

static const struct strategy strategies[] = {{"split", "One by one"},
                                             {"pack", "All at once"},
                                             {"blind", "At a risk", .opt_in = true},
                                             {NULL}};

static const struct suite move = {
    .name = "move",
    .help = "Move pieces",
    .params = move_params,
    .strategies = strategies,
    .phases = (const struct phase[]){{"kernel", "The kernel"}, {NULL}},
    .excluded = move_excluded,
};

static const struct param grid_params[] = {
    {"width", PARAM_COUNT, "1000", "Columns", 1, 1000000, .smoke = 16},
    {"chunks", PARAM_COUNT, "1", "Parts", 1, 1000},
    {NULL},
};

static const char *grid_excluded(const struct value *values)
{
    return values[1].number > values[0].number ? "more chunks than columns" : NULL;
}

static const struct suite grid = {"grid", "Walk a grid", grid_params, strategies,
                                  .excluded = grid_excluded};

const struct suite *const toy_suites[] = {&move, &grid, NULL};
