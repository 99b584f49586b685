/* The gate on stored baselines: the last run of a set against those before it. docs/ci.md
 * outlines the rule, and constants.h has its numbers. */
#pragma once

#include "compare/gate.h"

/* Whether the run is the last one, or that one again. It is then no baseline. */
bool stored_is_repeat(const struct run_set *run_set, size_t run);

/* Says what became of the row, whose track and threshold are set. False if there is nothing to say
 * of it: it never ran and does not fail now, or it is some strategy's older build. */
bool stored_judge(struct compared_row *row, const struct run_set *run_set);

/* Makes a slower row undecided if other rows that are limited by the CPU or PCIe slowed with it,
 * and adds their slowdown to the smallest one that each such row could detect. */
void stored_doubt_the_machine(struct compared_row *rows, size_t count);
