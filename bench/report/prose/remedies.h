/* The changes that advice can name: when each is open to a site, and its words in each language. */
#pragma once

#include "analysis/saving.h"
#include "analysis/sweep.h"
#include "plan/traced.h"

/* What a site does now. */
struct situation {
    const struct result_case *c;
    const char *baseline;
    enum pattern pattern;
    enum language language;
    double piece_bytes, burst_pieces; /* means; NaN if they are not known */
    bool host_assumed;                /* its host memory may be pinned, whatever the case says */
};

struct remedy {
    const char *strategy; /* that measures it; null if it does away with the calls */
    enum effect effect;
    const char *text; /* with no full stop */
};

/* Those that are open to it, the least work first. The caller frees the list. */
struct remedy *remedies_for(const struct situation *situation, size_t *count);

/* The strategies of the suite that some remedy needs. The caller frees the items. */
struct names remedies_strategies(const char *suite);
