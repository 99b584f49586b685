#include "cli/command.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "report/markup/glyph.h"
#include "report/markup/markup.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>

/* What getopt_long returns for an option without a letter: this plus its row. */
enum { FIRST_LONG_OPTION = 256 };

enum { OPTION_COLUMNS = 25, COMMAND_COLUMNS = 10 };

int command_flush(void)
{
    /* The stream keeps only the fact of a failure, and errno has long moved on by the exit. */
    static int cause = EIO;
    if (fflush(stdout) != 0)
        cause = errno;
    return ferror(stdout) ? cause : 0;
}

void command_say(const char *format, ...)
{
    char line[2 * sizeof(struct error)];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);

    command_flush();
    fputs("gpubench: ", stderr);
    text_print(stderr, line);
    fputc('\n', stderr);
}

int command_refuse(const struct error *error)
{
    command_say("%s", error->text);
    return EXIT_BAD_INPUT;
}

static size_t option_count(const struct command *command)
{
    size_t count = 0;
    while (command->options && command->options[count].name)
        count++;
    return count;
}

/* One entry of a two-column list. A term that is too long for its column gets a line to itself. */
static void print_entry(const char *term, int term_columns, const char *help)
{
    if ((int)strlen(term) + 2 > term_columns) {
        printf("  %s\n", term);
        term = "";
    }
    for (; *help; term = "") {
        char *line = glyph_line(&help, (size_t)(TERMINAL_COLUMNS - 2 - term_columns));
        printf("  %-*s%s\n", term_columns, term, line);
        free(line);
    }
}

static void print_help(const struct command *command)
{
    const bool is_default = command == commands[0];
    printf("usage: gpubench %s%s%s\n\n%s\n", is_default ? "" : command->name, is_default ? "" : " ",
           command->usage, command->help);
    for (size_t i = 0; i < option_count(command); i++) {
        const struct command_option *option = &command->options[i];
        char *form = option->letter ? text_format("-%c, ", option->letter) : text_copy("    ");
        text_append(&form, "--%s %s", option->name, option->value ? option->value : "");
        fputs(i ? "" : "\n", stdout);
        print_entry(form, OPTION_COLUMNS, option->help);
        free(form);
    }
    printf("\nexample: %s\n", command->example);
    if (!is_default)
        return;
    printf("\nOther commands, each with its own --help:\n");
    for (const struct command *const *other = commands + 1; *other; other++)
        print_entry((*other)->name, COMMAND_COLUMNS, (*other)->help);
}

static int option_code(const struct command *command, size_t row)
{
    const char letter = command->options[row].letter;
    return letter ? letter : FIRST_LONG_OPTION + (int)row;
}

/* getopt_long leaves in `optopt` the code of a switch that was given a value, an unknown letter, or
 * 0 for an unknown name. Only in the last case is `word` sure to be the one at fault. */
static bool reject_option(const struct command *command, const char *word, struct error *error)
{
    if (optopt == 'h')
        return error_set(error, "--help takes no value");
    for (size_t i = 0; i < option_count(command); i++)
        if (optopt == option_code(command, i))
            return error_set(error, "--%s takes no value", command->options[i].name);
    if (optopt)
        return error_set(error, "unknown option -%c",
                         isgraph((unsigned char)optopt) ? optopt : '?');

    char *name = text_copy(word + strspn(word, "-"));
    name[strcspn(name, "=")] = '\0';
    struct nearest nearest = {.typed = name};
    nearest_offer(&nearest, "help");
    for (size_t i = 0; i < option_count(command); i++)
        nearest_offer(&nearest, command->options[i].name);
    if (nearest.word)
        error_set(error, "unknown option --%s; did you mean --%s?", name, nearest.word);
    else
        error_set(error, "unknown option --%s; --help lists the options", name);
    free(name);
    return false;
}

static bool take_option(const struct command *command, int code, struct arguments *arguments,
                        struct error *error)
{
    size_t row = 0;
    while (option_code(command, row) != code)
        row++;
    const char **value = arguments->values[row];
    if (*value && command->options[row].value && !command->options[row].repeats)
        return error_set(error, "--%s is given twice", command->options[row].name);
    while (*value)
        value++;
    *value = command->options[row].value ? optarg : "";
    return true;
}

static bool parse(const struct command *command, int argc, char **argv, struct arguments *arguments,
                  bool *wants_help, struct error *error)
{
    struct option table[COMMAND_MAX_OPTIONS + 2] = {{"help", no_argument, NULL, 'h'}};
    char letters[2 * COMMAND_MAX_OPTIONS + 4];
    snprintf(letters, sizeof letters, "%s:h", command->runs_program ? "+" : "");
    for (size_t i = 0; i < option_count(command); i++) {
        const struct command_option *option = &command->options[i];
        table[i + 1] =
            (struct option){option->name, option->value ? required_argument : no_argument, NULL,
                            option_code(command, i)};
        if (option->letter)
            snprintf(letters + strlen(letters), 3, "%c%s", option->letter,
                     option->value ? ":" : "");
    }

    optind = 0;
    for (int code; (code = getopt_long(argc, argv, letters, table, NULL)) != -1;) {
        *wants_help = code == 'h';
        if (*wants_help)
            return true;
        if (code == ':')
            return error_set(error, "%s needs a value", argv[optind - 1]);
        if (code == '?')
            return reject_option(command, argv[optind - 1], error);
        if (!take_option(command, code, arguments, error))
            return false;
    }

    arguments->operands = (const char *const *)argv + optind;
    arguments->operand_count = (size_t)(argc - optind);
    if (arguments->operand_count > command->most_operands)
        return error_set(error, "unexpected \"%s\"; usage: gpubench %s %s",
                         arguments->operands[command->most_operands], command->name,
                         command->usage);
    if (arguments->operand_count < command->least_operands)
        return error_set(error, "too few arguments; usage: gpubench %s %s", command->name,
                         command->usage);
    return true;
}

/* SIGPIPE is ignored so that the file of -o is still written if standard output is closed early, as
 * by `head`. Not so for a command that runs a program, which would inherit the setting. */
static int run_command(const struct command *command, const struct arguments *arguments)
{
    for (size_t i = 0; i < option_count(command) && !command->runs_program; i++) {
        const char *path = command->options[i].letter == 'o' ? argument(arguments, i) : NULL;
        if (path && file_standard_stream(path) != stdout)
            signal(SIGPIPE, SIG_IGN);
    }
    return command->run(arguments);
}

int command_execute(const struct command *command, int argc, char **argv)
{
    struct arguments arguments = {0};
    size_t most_values = 1;
    for (int i = 0; i < argc; i++)
        most_values += strlen(argv[i]) + 1; /* switches can share a word: -qq */
    for (size_t i = 0; i < COMMAND_MAX_OPTIONS; i++)
        arguments.values[i] = memory_new(most_values, sizeof(const char *));

    struct error error;
    bool wants_help = false;
    int code = EXIT_DONE;
    if (!parse(command, argc, argv, &arguments, &wants_help, &error))
        code = command_refuse(&error);
    else if (wants_help)
        print_help(command);
    else
        code = run_command(command, &arguments);

    for (size_t i = 0; i < COMMAND_MAX_OPTIONS; i++)
        free(arguments.values[i]);
    return code;
}
