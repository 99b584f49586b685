/* Stream-ordered allocation. A pool keeps freed memory up to its release threshold. */
#pragma once

#include "tests/emulator/blocks.h"

namespace emulator
{

/* A block of a pool is freed in two steps: at the call, and when the work before it is done. */
void pool_forget(const Block &block);
void pool_take_back(const Block &block);

/* What every synchronisation does. */
void pools_trim();

} // namespace emulator
