#include "profile/program.h"

#include "base/memory.h"
#include "profile/witness.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CANNOT_RUN = 126, NOT_FOUND = 127, BY_SIGNAL = 128 };

/* The terminal sends SIGINT and SIGQUIT to the program too. The others are passed on, unless they
 * were sent to the whole group. */
static const int held_signals[] = {SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2, SIGCHLD};
static sigset_t first_mask;

/* Under OMP_PROC_BIND, OpenMP binds this process to one core as it is loaded, and the program would
 * inherit that. So the cores are noted before any library starts. */
static cpu_set_t first_cores[8];
static bool knows_cores;

static void note_cores(void)
{
    knows_cores = sched_getaffinity(0, sizeof first_cores, first_cores) == 0;
}

__attribute__((section(".preinit_array"), used)) static void (*const at_start)(void) = note_cores;

static sigset_t held_set(void)
{
    sigset_t set;
    sigemptyset(&set);
    FOR_EACH (number, held_signals, COUNT_OF(held_signals))
        sigaddset(&set, *number);
    return set;
}

/* Returns only if that fails. */
static void become(const char *const *words, char *const *variables, void (*on_child)(int))
{
    for (; *variables; variables++)
        putenv(*variables);
    if (knows_cores)
        sched_setaffinity(0, sizeof first_cores, first_cores);
    signal(SIGCHLD, on_child);
    sigprocmask(SIG_SETMASK, &first_mask, NULL);
    execvp(words[0], (char *const *)words);
}

/* Returns the errno of a start that failed, or 0. */
static int start(const char *const *words, char *const *variables, pid_t *child)
{
    int report[2], cause = 0;
    if (pipe2(report, O_CLOEXEC) != 0)
        return errno;
    void (*const on_child)(int) = signal(SIGCHLD, SIG_DFL); /* if ignored, there is no status */
    *child = fork();
    if (*child == 0) {
        become(words, variables, on_child);
        cause = errno;
        _exit(write(report[1], &cause, sizeof cause) > 0 ? NOT_FOUND : CANNOT_RUN);
    }
    if (*child < 0)
        cause = errno;
    close(report[1]);
    if (*child > 0 && read(report[0], &cause, sizeof cause) > 0)
        waitpid(*child, NULL, 0);
    close(report[0]);
    return cause;
}

static void let_go_of_input_and_output(void)
{
    const int nothing = open("/dev/null", O_RDWR);
    if (nothing < 0)
        return;
    dup2(nothing, STDIN_FILENO);
    dup2(nothing, STDOUT_FILENO);
    if (nothing > STDERR_FILENO)
        close(nothing);
}

/* Under nohup, SIGHUP is not a request to stop. */
static bool asks_to_stop(int number)
{
    struct sigaction action;
    return (number == SIGTERM || number == SIGHUP) && sigaction(number, NULL, &action) == 0 &&
           action.sa_handler != SIG_IGN;
}

static void wait_for(pid_t child, struct program_end *end)
{
    const sigset_t held = held_set();
    struct witness witness = witness_start();
    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
        siginfo_t sent;
        const int number = sigwaitinfo(&held, &sent);
        witness_poll(&witness);
        if (number < 0 || number == SIGCHLD || number == SIGINT || number == SIGQUIT)
            continue;
        end->stopped |= asks_to_stop(number);
        const bool has_it = getpgid(child) == getpgrp() && witness_got_signal(&witness, number);
        if (!has_it && sent.si_pid != child)
            kill(child, number);
    }
    witness_end(&witness);
    /* What ended the program may have been sent to this process as well. */
    while (sigtimedwait(&held, NULL, &(struct timespec){0}) > 0)
        continue;
    end->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    end->code = end->signal ? BY_SIGNAL + end->signal : WEXITSTATUS(status);
}

bool program_run(const char *const *words, char *const *variables, struct program_end *end,
                 struct error *error)
{
    *end = (struct program_end){0};
    const sigset_t held = held_set();
    sigprocmask(SIG_BLOCK, &held, &first_mask);
    pid_t child = 0;
    const int cause = start(words, variables, &child);

    /* Neither a closed pipe nor `ulimit -f` may kill this process and lose the program's exit
     * status. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    if (!cause) {
        let_go_of_input_and_output();
        wait_for(child, end);
        return true;
    }
    end->code = cause == ENOENT ? NOT_FOUND : CANNOT_RUN;
    const bool lies_here = cause == ENOENT && !strchr(words[0], '/') && access(words[0], X_OK) == 0;
    return error_set(error, "cannot run %s: %s%s", words[0], strerror(cause),
                     lies_here ? "; write ./ before a program in this folder" : "");
}

void program_allow_signals(void)
{
    sigprocmask(SIG_SETMASK, &first_mask, NULL);
}

int program_end_likewise(const struct program_end *end)
{
    if (end->signal) {
        prctl(PR_SET_DUMPABLE, 0); /* or this core dump would replace the program's */
        signal(end->signal, SIG_DFL);
        raise(end->signal);
    }
    return end->code;
}
