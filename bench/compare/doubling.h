/* The limit that both gates share: a row that takes twice as long as before does not pass, whatever
 * its noise. */
#pragma once

#include "compare/constants.h"
#include "compare/row_summary.h"

/* A row's largest ratio to any of the earlier rows that it was set against. Start from {0}. */
struct doubling {
    double ratio;
    bool of_means;    /* and not of medians */
    const char *base; /* the name of that earlier run or build */
};

/* Sets `now` against one more. `offset_us` is added to both, as for row_summary_us. */
void doubling_add(struct doubling *doubling, const struct row_summary *now,
                  const struct row_summary *base, const char *base_name, double offset_us);

/* Whether the row has doubled, and `threshold` does not allow as much. */
bool doubling_found(const struct doubling *doubling, double threshold);

/* "its time is 2.31x that of old.json", for the caller to free. */
char *doubling_text(const struct doubling *doubling);
