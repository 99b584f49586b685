/* Plain or streaming stores for a long upload's packing.
 *
 * The workers can get so far ahead of the link that plain stores have left their caches in time.
 * Those are then faster on some hosts and far slower on others, so the first uses try both. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Starts zeroed. */
struct store_trials {
    size_t count;
    double plain_us, streaming_us; /* the best of each */
};

/* Whether the next use should stream. */
bool stores_stream(const struct store_trials *trials);

/* Notes how long that use took. Once the choice is made it stands. */
void stores_note(struct store_trials *trials, double us);
