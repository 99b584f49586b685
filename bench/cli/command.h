/* A command is a table of options and one function. Parsing, --help, the manual page and shell
 * completion all come from the tables. */
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

enum exit_code {
    EXIT_DONE = 0,
    EXIT_REGRESSION = 1,
    EXIT_BAD_INPUT = 2,
    EXIT_STRATEGY_FAILED = 3,
    EXIT_NO_GPU = 4,
    EXIT_NOT_COMPARABLE = 5,
    EXIT_SIGNAL = 128, /* plus the signal's number */
};

enum { COMMAND_MAX_OPTIONS = 24 };

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): rows are written in reading order */
struct command_option {
    const char *name;  /* without the dashes */
    char letter;       /* or 0 */
    const char *value; /* what it takes: "DIR", or the choices as "svg|png"; null for a switch */
    const char *help;
    bool repeats;
};

struct arguments {
    /* For each of the command's options, the values given, ending with null. A switch gives "". */
    const char **values[COMMAND_MAX_OPTIONS];
    const char *const *operands; /* ends with null too */
    size_t operand_count;
};

struct command {
    const char *name;
    const char *usage; /* what follows the name: "RESULT... -o DIR" */
    const char *help;
    const char *example;                  /* a whole command line */
    const struct command_option *options; /* ends with a row whose name is null; may be null */
    size_t least_operands, most_operands;
    bool runs_program; /* the operands are a command line, whose options are not ours */
    int (*run)(const struct arguments *arguments);
};

/* Every command, ending with null. The first, `run`, needs no name on the command line. */
extern const struct command *const commands[];

/* Parses argv[1] and on, and answers --help or runs the command. Returns the exit code. */
int command_execute(const struct command *command, int argc, char **argv);

/* The option's value, or null if it was not given. */
static inline const char *argument(const struct arguments *arguments, size_t option)
{
    return arguments->values[option][0];
}

/* Flushes standard output. Returns the errno of any write to it that has failed so far, or 0. */
int command_flush(void);

/* Writes a line to standard error. */
PRINTF_LIKE(1) void command_say(const char *format, ...);

/* Says the error and returns EXIT_BAD_INPUT. */
int command_refuse(const struct error *error);
