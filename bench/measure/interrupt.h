/* SIGINT, SIGTERM and SIGHUP ask the run to stop, so that it can save what it has. */
#pragma once

/* Another signal, over a second after the first, ends the program at once. */
void interrupt_listen(void);

/* The signal that came, or 0. */
int interrupt_signal(void);
