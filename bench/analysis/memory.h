/* Judging rows on the memory that they reserve. */
#pragma once

#include "base/memory.h"
#include "record/result.h"

/* The driver hands memory out in pages of this size, so a difference of one says nothing. */
#define MEMORY_GRANULE_BYTES (2.0 * MIB)

/* How the reason of a row starts that was skipped because it did. */
#define MEMORY_RAN_OUT "out of memory"
