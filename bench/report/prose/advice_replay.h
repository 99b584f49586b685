/* The advice for a replay of PyTorch's allocations: what expandable segments would change. */
#pragma once

#include "report/prose/advice.h"

/* Fills in the item's words, for a benchmark of `count` cases. It claims no saving of time. */
void advise_replay(struct advice_item *item, const struct result *result,
                   const struct result_case *c, size_t count);
