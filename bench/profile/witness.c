#include "profile/witness.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

/* Slurm and systemd signal a job's processes one by one, and `timeout` its child before its group.
 */
enum { PATIENCE_MS = 200 };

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
    if (posix_spawnp(&witness.process, "cat", &files, &attributes, (char *[]){"cat", NULL},
                     (char *[]){NULL}) != 0)
        witness.process = 0;
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    close(ends[0]);
    return witness;
}

bool witness_got_signal(struct witness *witness)
{
    for (int ms = 0; witness->process && ms < PATIENCE_MS; ms++) {
        int status = 0;
        if (waitpid(witness->process, &status, WNOHANG) != 0) {
            close(witness->input);
            *witness = witness_start();
            return WIFSIGNALED(status) && WTERMSIG(status) != SIGKILL;
        }
        usleep(1000);
    }
    return false;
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
