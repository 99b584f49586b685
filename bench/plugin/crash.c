#include "plugin/crash.h"

#include "base/memory.h"

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A rescue that hangs on what the crash has damaged is given up. */
enum { RESCUE_SECONDS = 20 };

static sem_t crashed;
static atomic_int cause; /* a signal, or 0 for a call of exit */
static const char *_Atomic running_plugin, *_Atomic running_strategy;
static crash_rescue *_Atomic rescuer;
static void *_Atomic rescuer_context;
static pid_t watched_process;

static void *stand_by(void *unused)
{
    (void)unused;
    while (sem_wait(&crashed) != 0)
        continue;
    const char *plugin = running_plugin, *what = cause ? strsignal(cause) : "it called exit";
    char reason[1024];
    if (plugin)
        snprintf(reason, sizeof reason, "the plug-in %s crashed%s: %s", plugin,
                 running_strategy ? "" : " as it was loaded", what);
    else
        snprintf(reason, sizeof reason,
                 "crashed between the turns of plug-ins, one of which may have damaged memory: %s",
                 what);
    dprintf(STDERR_FILENO, "%sgpubench: %s\n", isatty(STDERR_FILENO) ? "\n" : "", reason);
    crash_rescue *rescue = rescuer;
    if (rescue)
        rescue(rescuer_context, running_strategy, reason);
    _exit(CRASH_EXIT_CODE);
}

static void hand_over(int signal_number)
{
    cause = signal_number;
    if (getpid() == watched_process) {
        sem_post(&crashed);
        for (unsigned left = RESCUE_SECONDS; left > 0;)
            left = sleep(left);
    }
    _exit(CRASH_EXIT_CODE);
}

static void at_exit(void)
{
    if (running_plugin && getpid() == watched_process)
        hand_over(0);
}

void crash_watch(void)
{
    static const int fatal[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP};
    static char spare_stack[256 * KIB]; /* for a crash that has used up the thread's own */
    pthread_t thread;
    if (watched_process || sem_init(&crashed, 0, 0) ||
        pthread_create(&thread, NULL, stand_by, NULL))
        return;
    pthread_detach(thread);
    watched_process = getpid();

    sigaltstack(&(stack_t){.ss_sp = spare_stack, .ss_size = sizeof spare_stack}, NULL);
    FOR_EACH (number, fatal, COUNT_OF(fatal))
        sigaction(*number, &(struct sigaction){.sa_handler = hand_over, .sa_flags = SA_ONSTACK},
                  NULL);
    atexit(at_exit);
}

void crash_blame(const char *plugin, const char *strategy)
{
    running_plugin = plugin;
    running_strategy = strategy;
}

void crash_on_rescue(crash_rescue *rescue, void *context)
{
    rescuer_context = context;
    rescuer = rescue;
}
