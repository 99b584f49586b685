/* What only the untimed pass can do: ask how much memory is held or free, and write to the buffers.
 */
#pragma once

#include "suites/alloc/job.h"

/* Before the set-up; wherever the most may be held; after a use; after the teardown. */
bool census_begin(struct trial *t);
bool census_note_peak(struct trial *t);
bool census_note_retained(struct trial *t);
bool census_end(struct trial *t);

/* At set-up: skips the strategy unless it can hold this much. True in every other trial. */
bool census_has_room(struct trial *t, size_t bytes);

/* Fills every buffer that is held, then checks them all. */
bool census_try_buffers(struct trial *t);
