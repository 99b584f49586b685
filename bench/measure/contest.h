/* The rows of one case, taking turns round by round. */
#pragma once

#include "measure/rounds.h"
#include "measure/trial_state.h"

struct timed_row {
    struct row *row;
    const struct strategy *strategy;
    enum trial_kind kind;
    bool stopped;           /* it has all the rounds that it needs */
    struct timed_row *base; /* its older build, which takes its turn next to it; or null */
    bool base_leads;
};

struct contest {
    const struct harness *harness;
    const struct benchmark *benchmark;
    struct result_case *c;
    struct arena arena;
    struct strategy ceiling;
    struct timed_row *rows; /* the rows in order, then any ceiling */
    size_t row_count, pair_count, rounds;
};

/* By an interrupt, or the loss of the device. */
bool contest_halted(const struct contest *contest);

bool row_is_measured(const struct row *row);

/* Runs a trial and keeps its outcome, unless the row is no longer measured. */
void contest_run_trial(struct contest *contest, const struct timed_row *timed,
                       enum trial_kind kind);

/* A turn for each, in a shuffled order. The two builds of a pair follow each other, and in every
 * two rounds each goes first once. */
void contest_run_round(struct contest *contest, struct random *random);

/* The rounds of a case with pairs, whose time goes to the pairs that are still open. */
void contest_run_pairs(struct contest *contest, struct random *random);
