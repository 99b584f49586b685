/* Managed memory: where each page lives, and what moves it. A page is protected until someone
 * touches it, and again whenever a kernel starts or ends, so every first touch is seen. */
#pragma once

#include "tests/emulator/core.h"

namespace emulator
{

extern const size_t page_bytes; /* the host's */

struct Pages {
    char *start;
    size_t count;
};

Pages pages_under(const void *start, size_t bytes);

/* Called by the thread that met the protection, in its signal handler. */
void managed_fault(char *address);

/* A kernel's life. Between the last two, the calling thread is the device. */
void managed_kernel_queued();
void managed_kernel_starts();
void managed_kernel_ends();

} // namespace emulator
