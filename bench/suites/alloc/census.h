/* What only the untimed trial can do: ask how much memory is held, and write to the buffers. */
#pragma once

#include "suites/alloc/job.h"

/* Before the set-up; wherever the most may be held; after an iteration; after the teardown. */
bool census_begin(struct trial *t);
bool census_note_peak(struct trial *t);
bool census_note_retained(struct trial *t);
bool census_end(struct trial *t);

/* Whether this trial is the one for handover_check. That leaves blocks in an allocator's cache, so
 * its iterations do nothing, and the memory is counted in another. */
bool census_checks_streams(const struct trial *t);

/* Fills every buffer that is held, then checks them all. */
bool census_try_buffers(struct trial *t);

/* The device memory that this takes, beside the buffers. */
size_t census_table_bytes(size_t buffers, size_t bytes);
