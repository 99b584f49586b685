#include "cli/progress.h"

#include "base/clock.h"
#include "base/text.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

static const double terminal_pause_us = 0.2e6, log_pause_us = 10e6;

struct progress progress_start(size_t case_count, bool quiet)
{
    const char *term = getenv("TERM");
    const double now_us = clock_us();
    return (struct progress){
        .quiet = quiet,
        .on_terminal = isatty(STDERR_FILENO) && !(term && text_equal(term, "dumb")),
        .case_count = case_count,
        .began_us = now_us,
        .shown_us = now_us,
    };
}

void progress_show(struct progress *progress, size_t finished, const char *id, size_t rounds)
{
    const double now_us = clock_us();
    if (progress->quiet ||
        now_us - progress->shown_us < (progress->on_terminal ? terminal_pause_us : log_pause_us))
        return;
    progress->shown_us = now_us;

    /* The current case counts as half done. */
    const double done = (double)finished + 0.5;
    const double left_s =
        (now_us - progress->began_us) / 1e6 * ((double)progress->case_count - done) / done;

    /* With wrapping off, a long line cannot leave a trail in a narrow window. */
    fprintf(stderr, "%scase %zu of %zu, about %.0f s left: round %zu of ",
            progress->on_terminal ? "\r\033[K\033[?7l" : "", finished + 1, progress->case_count,
            ceil(left_s), rounds + 1);
    text_print(stderr, id);
    fputs(progress->on_terminal ? "\033[?7h" : "\n", stderr);
    progress->drawn = progress->on_terminal;
}

void progress_clear(struct progress *progress)
{
    if (progress->drawn)
        fputs("\r\033[K", stderr);
    progress->drawn = false;
}
