/* Judging rows on the memory that they reserve. */
#pragma once

#include "base/memory.h"
#include "result/result.h"

/* The driver hands memory out in pages of this size, so a difference of one page means nothing. */
#define MEMORY_GRANULE_BYTES (2.0 * MIB)

/* The start of the skip reason of a row that ran out of memory. */
#define MEMORY_RAN_OUT "out of memory"

/* The same for a replay that ran out only when it was repeated. */
#define MEMORY_FIT_ONCE "the calls fit once"

/* Of a row's reason, which may be null. */
bool memory_ran_out(const char *reason);
bool memory_fit_once(const char *reason);

/* NaN for a null row, and where the memory was not counted. */
double memory_reserved(const struct row *row);

/* The rows within a granule of the least that any reserves, fastest first. The caller frees them.
 */
struct winners memory_leanest(const struct result_case *c);

/* The first of them, or null if no row reserves more than they do. */
const struct row *memory_winner(const struct result_case *c);

/* Whether it grew by more than `threshold`, a fraction, and by more than a granule. */
bool memory_grew(double before_bytes, double after_bytes, double threshold);
