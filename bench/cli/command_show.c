#include "analysis/sweep.h"
#include "cli/command.h"
#include "report/tables/terminal.h"

enum { FULL };

static const struct command_option options[] = {
    [FULL] =
        {"full", 'f', NULL,
         "print a full table for every case of a sweep, with set-up times, phases and counters"},
    {NULL},
};

static int run(const struct arguments *arguments)
{
    struct result result;
    struct error error;
    if (!result_read(&result, arguments->operands[0], &error))
        return command_refuse(&error);

    terminal_heading(stdout, &result);
    for (size_t first = 0, count; first < result.case_count; first += count) {
        count = sweep_length(&result, first);
        if (argument(arguments, FULL))
            terminal_benchmark_in_full(stdout, &result, first, count);
        else
            terminal_benchmark(stdout, &result, first, count);
    }
    terminal_ending(stdout, &result);
    result_free(&result);
    return EXIT_DONE;
}

const struct command command_show = {
    .name = "show",
    .usage = "RESULT [--full]",
    .help = "Print a result's tables and verdicts again",
    .example = "gpubench show results/copy.json",
    .options = options,
    .least_operands = 1,
    .most_operands = 1,
    .run = run,
};
