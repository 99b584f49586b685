/* The check that an allocator gives no block to one stream while another is still using it. */
#pragma once

#include "suites/alloc/loop.h"

/* For an allocator that has just been set up, in a case with several streams. */
bool handover_check(struct trial *t, const struct allocator *allocator);
