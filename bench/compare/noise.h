/* The gate's rule for rows that were measured both before and now. docs/ci.md explains it. */
#pragma once

#include "compare/gate.h"

/* Judges the rows that are still CHANGE_UNDECIDED, whose track and threshold are set. They are
 * judged together, since each row's peers show how far the whole machine has moved. */
void judge_rows(struct compared_row *rows, size_t count, size_t run_count, struct host_change host,
                bool absolute);
