#include "base/child.h"

#include "base/clock.h"
#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SILENCE_MS = 100 };

/* A killed process can stay inside a driver that has hung, and must not hold its parent for ever.
 */
static const double dying_us = 60e6;

static void set_apart(pid_t parent)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent)
        _exit(EXIT_FAILURE);
    setpgid(0, 0);
    signal(SIGTTOU, SIG_IGN); /* or a terminal could stop it for printing from that group */
    dup2(STDERR_FILENO, STDOUT_FILENO);
}

/* A closed standard stream's number would go to the socket, which would then get what is printed.
 * Opened only for reading, it still cannot be written. */
static void reserve_standard_streams(void)
{
    for (int number = STDIN_FILENO; number <= STDERR_FILENO; number++)
        if (fcntl(number, F_GETFD) < 0)
            open("/dev/null", O_RDONLY);
}

bool child_start(struct child *child, struct error *error)
{
    reserve_standard_streams();
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return error_set(error, "cannot start a process: %s", strerror(errno));
    signal(SIGCHLD, SIG_DFL); /* ignoring it is inherited, and would lose the exit status */
    fflush(NULL);
    const pid_t parent = getpid(), pid = fork();
    if (pid < 0)
        error_set(error, "cannot start a process: %s", strerror(errno));
    *child = (struct child){pid, ends[pid == 0]};
    close(ends[pid != 0]);
    if (pid < 0)
        close(child->socket);
    else if (pid == 0)
        set_apart(parent);
    return pid >= 0;
}

void child_send(const struct child *child, const char *text)
{
    fflush(stdout);
    for (size_t left = strlen(text) + 1; left > 0;) {
        const ssize_t sent = TEMP_FAILURE_RETRY(send(child->socket, text, left, MSG_NOSIGNAL));
        if (sent <= 0)
            _exit(EXIT_FAILURE);
        text += sent;
        left -= (size_t)sent;
    }
    char answer;
    if (TEMP_FAILURE_RETRY(recv(child->socket, &answer, 1, 0)) != 1)
        _exit(EXIT_FAILURE);
}

/* It is not reaped yet, so that no other process can take the number of its group. */
static bool has_ended(const struct child *child)
{
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)child->pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid;
}

static void nap(void)
{
    nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
}

enum child_event child_wait(struct child *child)
{
    /* The socket's end proves nothing: a child can close it and go on, or hand it to another. */
    while (poll(&(struct pollfd){child->socket, POLLIN}, 1, SILENCE_MS) > 0) {
        const size_t room = 64 * KIB;
        child->received = memory_require(realloc(child->received, child->received_bytes + room));
        const ssize_t got = recv(child->socket, child->received + child->received_bytes, room, 0);
        if (got <= 0) {
            nap();
            break;
        }
        child->received_bytes += (size_t)got;
        if (child->received[child->received_bytes - 1] == '\0')
            return CHILD_SENT;
    }
    return has_ended(child) ? CHILD_ENDED : CHILD_SILENT;
}

void child_resume(struct child *child)
{
    child->received_bytes = 0;
    send(child->socket, "", 1, MSG_NOSIGNAL);
}

bool child_end(struct child *child, struct error *how)
{
    kill(-child->pid, SIGKILL);
    kill(child->pid, SIGKILL); /* it may have left that group, or not have made it yet */
    close(child->socket);
    free(child->received);

    int status;
    pid_t reaped;
    const double until_us = clock_us() + dying_us;
    while ((reaped = waitpid(child->pid, &status, WNOHANG)) == 0 && clock_us() < until_us)
        nap();
    *child = (struct child){0};
    if (reaped <= 0)
        return error_set(how, "cannot be killed");
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL)
        return error_set(how, "was killed, perhaps for lack of host memory");
    if (WIFSIGNALED(status))
        return error_set(how, "crashed (%s)", strsignal(WTERMSIG(status)));
    error_set(how, "exited with status %d", WEXITSTATUS(status));
    return WEXITSTATUS(status) == 0;
}
