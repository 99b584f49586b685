/* What only the untimed pass can do: ask how much memory a strategy holds, and write to its
 * buffers. */
#pragma once

#include "suites/alloc/job.h"

/* Before the set-up; wherever the most may be held; after a use; after the teardown. */
bool census_begin(struct trial *t);
bool census_note_peak(struct trial *t);
bool census_note_retained(struct trial *t);
bool census_end(struct trial *t);

/* Fills every buffer that is held, then checks them all. */
bool census_try_buffers(struct trial *t);
