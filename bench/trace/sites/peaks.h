/* The most memory that was alive at one time, and whose it was. */
#pragma once

#include "trace/sites/sites.h"

/* `alive` is by heap event: it is set for the allocations that were alive at the allocator's peak,
 * and for the blocks and frees that show one from before the trace. */
struct peaks peaks_of(const struct trace *trace, const struct scope *scope, bool *alive);
