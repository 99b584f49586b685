#include "measure/interrupt.h"

#include "base/clock.h"

#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>

/* `timeout` and wrapper scripts pass one request on twice: to the program and to its group. */
static const double echo_us = 1e6;

static atomic_int received;
static _Atomic double received_us;

static void note(int number)
{
    if (!received) {
        received_us = clock_us();
        received = number;
    } else if (clock_us() - received_us > echo_us) {
        signal(number, SIG_DFL);
        raise(number);
    }
}

void interrupt_listen(void)
{
    const struct sigaction action = {.sa_handler = note, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    struct sigaction before;
    if (sigaction(SIGHUP, NULL, &before) == 0 && before.sa_handler != SIG_IGN) /* as under nohup */
        sigaction(SIGHUP, &action, NULL);
}

int interrupt_signal(void)
{
    return received;
}
