/* The order of a trial's iterations, and how many of each kind there are. */
#pragma once

#include "measure/trial_state.h"

/* The stage of the next iteration, which may be that of the last. */
enum stage stage_next(const struct trial *t);

/* The stage whose samples the case is ranked on. */
enum stage stage_ranked(const struct trial *t);

/* The fraction of the current stage that will have passed after some more iterations. */
double stage_progress(const struct trial *t, size_t more_uses);

/* Whether the current iteration is a sample of `time`, and whether its outputs are checked. */
bool stage_gives_time(const struct trial *t);
bool stage_is_checked(const struct trial *t);

/* Whether the times of the iteration that has just ended count. */
bool stage_keeps_sample(const struct trial *t);

/* Whether the iteration that is about to begin may be chosen for an audit. */
bool stage_may_audit(const struct trial *t);
