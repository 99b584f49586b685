/* What changed from an overlay's first run to a later one, in words. */
#pragma once

#include "compare/overlay.h"
#include "compare/two_runs.h"
#include "report/markup/page.h"

/* How many rows are slower, faster and the same in the run with that label, for the caller to free.
 */
char *changes_summary(const struct overlay *overlay, size_t label, const struct two_runs *changes);

/* The largest changes in time, those in memory and in the winners, and the rows that only one of
 * the two ran: at most `limit` of a kind. */
void changes_say(struct sentences *sentences, const struct overlay *overlay, size_t label,
                 const struct two_runs *changes, size_t limit);

/* "1.09x (1.07 to 1.11)"; empty where there is no ratio. */
struct label changes_ratio(struct estimate ratio);
