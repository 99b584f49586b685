#include "suites/copy/stores.h"

enum { TRIALS = 4 };

bool stores_stream(const struct store_trials *trials)
{
    if (trials->count < TRIALS)
        return trials->count % 2 == 0;
    return trials->streaming_us <= trials->plain_us;
}

void stores_note(struct store_trials *trials, double us)
{
    if (trials->count == TRIALS)
        return;
    double *best_us = stores_stream(trials) ? &trials->streaming_us : &trials->plain_us;
    if (*best_us == 0 || us < *best_us)
        *best_us = us;
    trials->count++;
}
