/* The paired gate: each strategy of one run against its older build in that run. */
#pragma once

#include "compare/gate.h"

/* Whether the set's last run has a row NAME@base. */
bool paired_has_pairs(const struct run_set *run_set);

/* Says what became of the row, whose track and threshold are set. False if there is nothing to say
 * of it. Only the set's last run counts. */
bool paired_judge(struct compared_row *row, const struct run_set *run_set);
