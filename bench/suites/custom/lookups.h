/* The names that a task has asked gpubench_param for. A config's `params` may have any names, so
 * only these can show that one of them is mistyped. */
#pragma once

#include "measure/trial.h"

struct lookups;

/* They last as long as the trial. */
struct lookups *lookups_open(struct trial *t);

/* For gpubench_case.note_lookup, on any thread. `context` is the lookups. */
void lookups_note(void *context, const char *name);

/* Fails the trial if the case has a parameter that was not asked for, and lacks one of nearly that
 * name that was. `unread` has a bit for each of trial_params, and keeps only those of the first
 * kind. */
bool lookups_check(struct trial *t, const struct lookups *lookups, uint32_t *unread);
