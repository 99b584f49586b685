/* The check on a row's memory that both gates make, whatever they decided about its time. */
#pragma once

#include "compare/gate.h"

/* Notes the two sides. `base_bytes` is NaN where the base has no count, and `now` may be a row that
 * did not run. */
void growth_note(struct compared_row *row, double base_bytes, const struct row_summary *now);

/* Once the row's time has been judged. */
void growth_judge(struct compared_row *row);
