/* An arena that grows: one range of addresses is reserved at set-up, physical memory is mapped into
 * it as the buffers reach further, and all of it is unmapped when the last has gone. */
#pragma once

#include "suites/alloc/loop.h"

bool vmm_allocator(struct trial *t, struct allocator *allocator);
