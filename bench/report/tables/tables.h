/* The tables of a case and of a sweep. Where the sweep is not judged they rank nothing, and give
 * neither speed-ups nor rates. */
#pragma once

#include "analysis/sweep.h"
#include "report/markup/page.h"

/* One line per strategy, fastest first. Write it with cells_write. */
struct table tables_ranking(const struct sweep *sweep, const struct result_case *c);

/* One line per strategy: set-up and teardown times, then phases and counters. */
void tables_details(struct page page, const struct sweep *sweep, const struct result_case *c);

/* One line per case, with the winner and its margin. Of use only if some case has a verdict. Write
 * it with cells_write. */
struct table tables_winners(const struct sweep *sweep);
bool tables_have_verdicts(const struct sweep *sweep);

/* One line per case and one column per strategy. */
void tables_times(struct page page, const struct sweep *sweep);
