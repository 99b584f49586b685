/* Writing records. Each thread has a chunk of the process's file mapped, so it takes no lock and
 * what it has written survives a crash, _exit or exec. */
#pragma once

#include "recorder/format.h"

#include <stdbool.h>
#include <stddef.h>
#include <time.h>

static inline uint64_t log_clock_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
}

/* False if gpubench did not start this process. May be called again. */
bool log_start(void);

/* Makes this process count as one that uses CUDA: what it forks cannot, and is not recorded. */
void log_note_cuda(void);
bool log_is_forked(void);

/* Zeroed room for the calling thread's next record, or null once nothing can be written. */
void *log_reserve(size_t bytes);
void log_commit(void *record, enum record_type type, size_t bytes);

/* True the first time for an id, and now and then again: the set has a fixed size. */
bool log_is_new(uint64_t id);

/* Defines a text, cut short if it is very long. */
void log_define_text(uint64_t id, const char *text);

/* The text's id, defined if it is new. */
uint64_t log_text(const char *text);

/* `detail` may be null. */
void log_problem(enum problem_kind kind, const char *detail);
