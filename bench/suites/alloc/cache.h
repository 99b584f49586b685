/* A caching allocator: what is given back goes on a free list for its size class, and returns to
 * the driver only at the teardown. */
#pragma once

#include "suites/alloc/loop.h"

bool cache_allocator(struct trial *t, struct allocator *allocator);
