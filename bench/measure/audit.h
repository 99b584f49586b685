/* Checks on the iterations that are ranked. A strategy could do its work only where it expects a
 * check, or leave it running after the timer has stopped, and be ranked on work that it never
 * did. */
#pragma once

#include "base/random.h"
#include "measure/trial.h"

enum audit_kind {
    AUDIT_NONE,
    AUDIT_WHOLE, /* the outputs are poisoned before it and checked after, with the same inputs */
    AUDIT_SPOT,  /* one byte of the inputs changes, which only doing the work will notice */
    AUDIT_KINDS,
};

enum { AUDIT_MOST_EXTRA_USES = 5 };

struct audit {
    struct random random;
    double due[AUDIT_KINDS]; /* at this fraction of the ranked stage; NaN once done, or if never */
    enum audit_kind current, previous;

    bool watches_streams;
    size_t watched, overruns; /* iterations */
    bool overran;             /* the last of them */
};

/* Picks at random which iterations are audited. */
void audit_plan(struct audit *audit, uint64_t seed, bool whole, bool spot);

/* Sets `current` for a ranked iteration that will take its stage to this fraction of its length. */
void audit_choose(struct audit *audit, double progress);

/* Whether the stage needs another iteration, for an audit that is due or for a doubt to be
 * settled. */
bool audit_wants_more(const struct audit *audit, bool ranked);

/* After an iteration whose stream has been waited for. Fails the trial if iterations keep leaving
 * work running on the device. */
bool audit_streams(struct trial *t, struct audit *audit, double use_us);
