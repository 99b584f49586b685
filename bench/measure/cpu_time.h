/* The processor time of all the process's threads, over stretches as short as one use. */
#pragma once

#include <stddef.h>
#include <time.h>

/* Starts zeroed. */
struct cpu_time {
    clockid_t *threads;
    size_t count;
    double began_us;
};

/* Finds the threads that there are now. One that starts later is counted too, but as of the
 * scheduler's last tick. */
void cpu_time_find_threads(struct cpu_time *cpu);

void cpu_time_start(struct cpu_time *cpu);
double cpu_time_us(const struct cpu_time *cpu);

/* OpenMP's threads spin for milliseconds after their work, and would be charged to the next use. */
void cpu_time_dismiss_openmp(void);

void cpu_time_free(struct cpu_time *cpu);
