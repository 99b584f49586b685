/* The copy suite's spot check: one byte of the source changes, and must arrive. */
#pragma once

#include "measure/trial.h"

struct spot {
    const struct copy_job *job; /* the trial's or its reverse; null if they have no bytes */
    char *to;
    size_t piece;
    char usual, changed;
};

bool spot_change(struct trial *t, uint64_t chance);
bool spot_check(struct trial *t);
