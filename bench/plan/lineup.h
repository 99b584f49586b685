/* Some of a suite's strategies, in the order of its table. Start from {0}. */
#pragma once

#include "plan/suite.h"

struct lineup {
    const struct strategy **items;
    size_t count;
};

bool lineup_has(struct lineup lineup, const struct strategy *strategy);
bool lineup_equal(struct lineup a, struct lineup b);

/* These two pass over what is there already. */
void lineup_add(struct lineup *lineup, const struct strategy *strategy);
void lineup_add_all(struct lineup *lineup, struct lineup others);

/* Leaves it empty. */
void lineup_free(struct lineup *lineup);
