/* Nothing in a signal says whether it was sent to this process alone or to its whole group. So the
 * group gets one more member, which nobody would send a signal by itself, and which dies of one. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

struct witness {
    pid_t process; /* 0 if it could not be started; it then sees nothing */
    int input;     /* it ends when this closes, so it does not outlive this process */
    int signal;    /* that killed the one before it, or 0 */
    double signal_us;
};

/* It ignores SIGINT and SIGQUIT. */
struct witness witness_start(void);

/* To be called on SIGCHLD. If a signal has killed it, notes that and starts it anew. */
void witness_poll(struct witness *witness);

/* Whether this signal has just reached it, or does within a moment. */
bool witness_got_signal(struct witness *witness, int number);

void witness_end(struct witness *witness);
