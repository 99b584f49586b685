/* A plug-in shares the process, and may crash it or call exit. It is then named, what was measured
 * is saved, and the program ends with CRASH_EXIT_CODE. */
#pragma once

#include <stdbool.h>

enum { CRASH_EXIT_CODE = 3 };

/* From the first call on. */
void crash_watch(void);

/* Whose code is about to run: a plug-in as it was given, and its strategy unless it is being
 * loaded. Two nulls say that it has returned. Both texts must last. */
void crash_blame(const char *plugin, const char *strategy);

/* Runs on a thread of its own, so it should free nothing: the thread that crashed may hold the
 * allocator's lock. `strategy` is null if none was running. */
typedef void crash_rescue(void *context, const char *strategy, const char *reason);

/* Null for none. */
void crash_on_rescue(crash_rescue *rescue, void *context);
