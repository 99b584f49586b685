/* The calling thread's return addresses. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { NATIVE_MOST_FRAMES = 96 };

/* Makes every stack end at its first return address in this range of code. */
void native_stack_end_at(uintptr_t start, size_t bytes);

/* Innermost first. Returns how many. What was learnt under another count of unloaded libraries is
 * not used. */
size_t native_stack(uintptr_t addresses[NATIVE_MOST_FRAMES], uint64_t unloads);
