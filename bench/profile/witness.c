#include "profile/witness.h"

#include "base/clock.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

/* Slurm and systemd signal a job's processes one by one, and `timeout` its child before its group.
 */
static const double patience_us = 200e3;

/* It is another program, or `pkill gpubench` would reach it too. */
struct witness witness_start(void)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return (struct witness){0, -1};
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, ends[0], STDIN_FILENO);

    sigset_t all, blocked;
    sigfillset(&all);
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGINT);
    sigaddset(&blocked, SIGQUIT);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setsigmask(&attributes, &blocked);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);

    struct witness witness = {0, ends[1]};
    if (posix_spawn(&witness.process, "/bin/cat", &files, &attributes, (char *[]){"cat", NULL},
                    (char *[]){NULL}) != 0)
        witness.process = 0;
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    close(ends[0]);
    return witness;
}

void witness_poll(struct witness *witness)
{
    int status = 0;
    if (!witness->process || waitpid(witness->process, &status, WNOHANG) == 0)
        return;
    close(witness->input);
    *witness = WIFSIGNALED(status) ? witness_start() : (struct witness){0, -1};
    witness->signal = WTERMSIG(status);
    witness->signal_us = clock_us();
}

bool witness_got_signal(struct witness *witness, int number)
{
    const double asked_us = clock_us();
    for (;; usleep(1000)) {
        witness_poll(witness);
        if (witness->signal == number && witness->signal_us > asked_us - patience_us)
            return true;
        if (!witness->process || clock_us() > asked_us + patience_us)
            return false;
    }
}

void witness_end(struct witness *witness)
{
    if (witness->process) {
        kill(witness->process, SIGKILL);
        waitpid(witness->process, NULL, 0);
    }
    if (witness->input >= 0)
        close(witness->input);
}
