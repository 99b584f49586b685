/* Nothing in a signal says whether it was sent to this process alone or to its whole group. So the
 * group gets one more member, which nobody would send a signal by itself, and which dies of one. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

struct witness {
    pid_t process; /* 0 if it could not be started; it then sees nothing */
    int input;     /* it ends when this closes, so it does not outlive this process */
};

/* It takes no notice of SIGINT and SIGQUIT. */
struct witness witness_start(void);

/* Whether a signal has reached it, or does within a moment. It is then started anew. */
bool witness_got_signal(struct witness *witness);

void witness_end(struct witness *witness);
