/* A line on standard error that says where a run is and how long it has left. On a terminal it is
 * redrawn in place; in a log it is written every few seconds. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct progress {
    bool quiet, on_terminal, drawn;
    size_t case_count;
    double began_us, shown_us;
};

struct progress progress_start(size_t case_count, bool quiet);
void progress_show(struct progress *progress, size_t finished, const char *id, size_t rounds);

/* Call it before anything else is printed. */
void progress_clear(struct progress *progress);
