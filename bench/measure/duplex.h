/* A second job, done at the same time by the same strategy. It gets a thread, a stream and a trial
 * of its own, which keeps in step with the measured one: their iterations start together, and an
 * iteration lasts until both have ended. So a strategy need know nothing of this, and one that
 * blocks still overlaps. */
#pragma once

#include "measure/trial.h"

/* For a workload's `prepare`. Its hooks must look after both jobs. */
bool duplex_open(struct trial *t, void *job);

/* The rest is the sampler's. Each does nothing in a case without a second job. */

/* Once the first job's set-up is done: begins that of the second. */
bool duplex_begin(struct trial *t);

/* Wakes the second thread, and lets it start. Only the second function is quick enough to call
 * while timing. */
void duplex_ready(const struct trial *t);
void duplex_go(const struct trial *t);

/* Waits for the second job's set-up or iteration, and raises `*submitted_us` to when its last call
 * returned. Where events time the iteration, it is the trial's stream that waits. */
bool duplex_join(struct trial *t, double *submitted_us);

/* The second job's teardown. Its outcome and its counters are added to the trial's. */
void duplex_end(struct trial *t);

/* Whether this is the second job's trial, and what trial_next does for that. */
bool duplex_follows(const struct trial *t);
bool duplex_next(struct trial *t);
