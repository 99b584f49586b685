/* Two made-up suites with every kind of parameter, for testing the planner. They cannot run. */
#pragma once

#include "plan/suite.h"

enum {
    TOY_COUNT,
    TOY_SIZE,
    TOY_SIZES,
    TOY_REPLAY,
    TOY_FROM,
    TOY_TO,
    TOY_THREADS,
    TOY_BUSY,
    TOY_SPREAD
};

/* "move" and "grid". */
extern const struct suite *const toy_suites[];
