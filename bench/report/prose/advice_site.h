/* The advice for a benchmark that came from a call site. */
#pragma once

#include "report/prose/advice.h"

/* Fills in the item's saving and words, for a benchmark of `count` cases that came from a trace.
 * `baseline` is the config's, or null. */
void advise_site(struct advice_item *item, const struct result *result, const struct result_case *c,
                 size_t count, const char *baseline);

/* What one step has of a site's cost; 0 if no steps are marked. */
double advice_step_share(const struct traced *traced);
double advice_length_us(const struct traced *traced);

/* No saving exceeds the run. Its length without the profiler is itself an estimate, so the top of
 * the range may reach the length that was recorded. */
struct estimate advice_within_run(struct estimate us, const struct traced *traced);

/* "saves about 4.0 ms per step (3.2 ms to 5.0 ms), 9% of the run", for the caller to free. */
char *advice_say_saving(struct estimate us, double step_share, double length_us);
