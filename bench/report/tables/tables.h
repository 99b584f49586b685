/* The tables of a case and of a sweep. Where the sweep is not judged they rank nothing, and give
 * neither speed-ups nor rates. */
#pragma once

#include "analysis/sweep.h"
#include "report/markup/page.h"

/* A line a strategy, fastest first. */
void tables_ranking(struct page page, const struct sweep *sweep, const struct result_case *c);

/* A line a strategy: set-up and single use, then phases and counters. */
void tables_details(struct page page, const struct sweep *sweep, const struct result_case *c);

/* A line a case: the winner and its margin. It says nothing unless some case has a verdict. */
void tables_winners(struct page page, const struct sweep *sweep);
bool tables_have_verdicts(const struct sweep *sweep);

/* A line a case and a column a strategy. */
void tables_times(struct page page, const struct sweep *sweep);
