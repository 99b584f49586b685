/* The CPU time of all the process's threads, over stretches as short as one iteration. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <time.h>

struct thread_clock {
    clockid_t id;
    double began_us;
};

/* Starts zeroed. */
struct cpu_time {
    struct thread_clock *threads; /* all but the caller's */
    size_t count;
    double began_us;
    bool in_ticks;
};

/* Whether the clock moves only now and then, as a sandbox's CPU clocks do. */
bool cpu_time_in_ticks(clockid_t clock);

/* Finds the threads that there are now. One that starts later is counted too, but as of the
 * scheduler's last tick. */
void cpu_time_find_threads(struct cpu_time *cpu);

void cpu_time_start(struct cpu_time *cpu);

/* In an iteration that followed the start and took `elapsed_us`. NaN where it is counted in ticks,
 * as an iteration would read 0 or a whole tick. */
double cpu_time_us(const struct cpu_time *cpu, double elapsed_us);

/* OpenMP's threads spin for milliseconds after their work, and would be charged to the next
 * iteration. */
void cpu_time_dismiss_openmp(void);

void cpu_time_free(struct cpu_time *cpu);
