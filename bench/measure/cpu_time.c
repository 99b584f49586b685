#include "measure/cpu_time.h"

#include "base/memory.h"

#include <dirent.h>
#include <math.h>
#include <omp.h>
#include <stdlib.h>
#include <unistd.h>

static double read_us(clockid_t clock)
{
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

/* What pthread_getcpuclockid gives, for threads whose handles other libraries hold. */
static clockid_t clock_of(long thread)
{
    enum { PER_THREAD = 4, SCHEDULER = 2 };
    return (clockid_t)(~thread * 8 + PER_THREAD + SCHEDULER);
}

/* Reading a clock takes time, so a high-resolution clock changes at nearly every reading. */
bool cpu_time_in_ticks(clockid_t clock)
{
    enum { READINGS = 16 };
    size_t steps = 0;
    for (size_t i = 0; i < READINGS; i++) {
        const double before_us = read_us(clock);
        steps += read_us(clock) != before_us;
    }
    return steps < READINGS / 4;
}

void cpu_time_find_threads(struct cpu_time *cpu)
{
    cpu_time_free(cpu);
    cpu->in_ticks = cpu_time_in_ticks(CLOCK_THREAD_CPUTIME_ID);
    DIR *tasks = opendir("/proc/self/task");
    if (!tasks)
        return;
    for (const struct dirent *task; (task = readdir(tasks));) {
        const long thread = strtol(task->d_name, NULL, 10);
        if (thread > 0 && thread != gettid()) {
            cpu->threads = memory_extend(cpu->threads, cpu->count, sizeof *cpu->threads);
            cpu->threads[cpu->count++].id = clock_of(thread);
        }
    }
    closedir(tasks);
}

/* The process's clock lags by up to a tick, some milliseconds, for each other thread that is
 * running. Reading a thread's own clock brings its account up to date, so those come first. */
void cpu_time_start(struct cpu_time *cpu)
{
    for (size_t i = 0; i < cpu->count; i++)
        cpu->threads[i].began_us = read_us(cpu->threads[i].id);
    cpu->began_us = read_us(CLOCK_PROCESS_CPUTIME_ID);
}

double cpu_time_us(const struct cpu_time *cpu, double elapsed_us)
{
    const double own_us = read_us(CLOCK_THREAD_CPUTIME_ID);

    /* A spinning thread also runs while the clocks are read, which is no part of the iteration. */
    double outside_us = 0;
    FOR_EACH (thread, cpu->threads, cpu->count)
        outside_us += fmax(read_us(thread->id) - thread->began_us - elapsed_us, 0);

    const double spent_us = read_us(CLOCK_PROCESS_CPUTIME_ID) - cpu->began_us;
    outside_us += read_us(CLOCK_THREAD_CPUTIME_ID) - own_us;
    return cpu->in_ticks ? NAN : fmax(spent_us - outside_us, 0);
}

void cpu_time_dismiss_openmp(void)
{
    omp_pause_resource(omp_pause_soft, omp_get_initial_device());
}

void cpu_time_free(struct cpu_time *cpu)
{
    free(cpu->threads);
    *cpu = (struct cpu_time){0};
}
