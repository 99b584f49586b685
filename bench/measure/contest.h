/* The rows of one case, taking turns round by round. */
#pragma once

#include "measure/rounds.h"
#include "measure/trial_state.h"

struct entrant {
    struct row *row;
    const struct strategy *strategy;
    enum trial_kind kind;
    bool rests;
    struct entrant *base; /* its older build, which takes its turn next to it; or null */
    bool base_leads;
};

struct contest {
    const struct harness *harness;
    const struct benchmark *benchmark;
    struct result_case *c;
    struct arena arena;
    struct strategy ceiling;
    struct entrant *entrants; /* the rows in order, then any ceiling */
    size_t entrant_count, pair_count, rounds;
};

/* By an interrupt, or the loss of the device. */
bool contest_halted(const struct contest *contest);

bool row_in_play(const struct row *row);

/* Runs a trial and keeps its outcome, unless the entrant is out of play or rests. */
void contest_take_turn(struct contest *contest, const struct entrant *entrant,
                       enum trial_kind kind);

/* A turn for each, in a shuffled order. The two builds of a pair follow each other, and in every
 * two rounds each goes first once. */
void contest_play_round(struct contest *contest, struct random *random);

/* The rounds of a case with pairs, whose time goes to the pairs that are still open. */
void contest_play_pairs(struct contest *contest, struct random *random);
