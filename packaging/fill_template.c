/* fill-template TEMPLATE OUTPUT: copies the template, and writes the program's own tables in place
 * of the marks below. The build makes the manual page and the shell completion with it. */
#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "cli/command.h"
#include "suites/suites.h"

#include <stdlib.h>

static void put_roff(FILE *stream, const char *before, const char *text, const char *after)
{
    fprintf(stream, "%s\\&", before);
    for (; *text; text++) {
        if (*text == '-' || *text == '\\' || *text == '\'')
            fputs(*text == '-' ? "\\-" : *text == '\\' ? "\\e" : "\\(aq", stream);
        else
            fputc(*text, stream);
    }
    fputs(after, stream);
}

static void put_version(FILE *stream)
{
    fputs(GPUBENCH_VERSION, stream);
}

static void put_synopsis(FILE *stream)
{
    for (const struct command *const *command = commands; *command; command++) {
        fprintf(stream,
                command == commands ? "\\fBgpubench\\fR [\\fB%s\\fR]"
                                    : "\n.br\n\\fBgpubench %s\\fR",
                (*command)->name);
        put_roff(stream, " ", (*command)->usage, "");
    }
}

static void put_option(FILE *stream, const struct command_option *option)
{
    fputs(".TP\n", stream);
    if (option->letter)
        fprintf(stream, "\\fB\\-%c\\fR, ", option->letter);
    put_roff(stream, "\\fB\\-\\-", option->name, "\\fR");
    if (option->value)
        put_roff(stream, " \\fI", option->value, "\\fR");
    put_roff(stream, "\n", option->help, option->repeats ? " (may be repeated)\n" : "\n");
}

static void put_commands(FILE *stream)
{
    for (const struct command *const *command = commands; *command; command++) {
        fprintf(stream, "%s.SS %s\n", command == commands ? "" : "\n", (*command)->name);
        put_roff(stream, "", (*command)->help, "\n");
        for (const struct command_option *row = (*command)->options; row && row->name; row++)
            put_option(stream, row);
        put_roff(stream, ".PP\nExample:\n\\fB", (*command)->example, "\\fR");
    }
}

static void put_suites(FILE *stream)
{
    for (const struct suite *const *suite = suites; *suite; suite++) {
        fprintf(stream, "%s.TP\n.B %s\n", suite == suites ? "" : "\n", (*suite)->name);
        put_roff(stream, "", (*suite)->help, "");
    }
}

static void put_command_names(FILE *stream)
{
    for (const struct command *const *command = commands; *command; command++)
        fprintf(stream, " %s", (*command)->name);
}

static void put_suite_names(FILE *stream)
{
    for (const struct suite *const *suite = suites; *suite; suite++)
        fprintf(stream, " %s", (*suite)->name);
}

/* Rows of a bash table from "COMMAND WORD" to what follows that word. */
static void put_words(FILE *stream)
{
    for (const struct command *const *command = commands; *command; command++) {
        const char *name = (*command)->name;
        fprintf(stream, "\n        ['%s operands']='%s'", name,
                (*command)->most_operands ? (*command)->usage : "");
        for (const struct command_option *row = (*command)->options; row && row->name; row++) {
            const char *value = row->value ? row->value : "";
            fprintf(stream, "\n        ['%s --%s']='%s'", name, row->name, value);
            if (row->letter)
                fprintf(stream, " ['%s -%c']='%s'", name, row->letter, value);
        }
    }
}

static const struct {
    const char *mark;
    void (*put)(FILE *stream);
} marks[] = {
    {"@VERSION@", put_version},
    {"@SYNOPSIS@", put_synopsis},
    {"@COMMANDS@", put_commands},
    {"@SUITES@", put_suites},
    {"@COMMAND_NAMES@", put_command_names},
    {"@SUITE_NAMES@", put_suite_names},
    {"@WORDS@", put_words},
};

/* Writes what stands for the start of the text, and returns how much of it that was. */
static size_t put_next(FILE *stream, const char *text)
{
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        const size_t length = strlen(marks[i].mark);
        if (strncmp(text, marks[i].mark, length) == 0) {
            marks[i].put(stream);
            return length;
        }
    }
    fputc(*text, stream);
    return 1;
}

static bool fill(const char *template_path, const char *path, struct error *error)
{
    size_t length;
    struct output output;
    char *text = file_read(template_path, MIB, &length, error);
    const bool opened = text && output_open(&output, path, error);
    for (size_t at = 0; opened && at < length;)
        at += put_next(output.stream, text + at);
    free(text);
    return opened && output_commit(&output, error);
}

int main(int argc, char **argv)
{
    struct error error = {"usage: fill-template TEMPLATE OUTPUT"};
    return argc == 3 && fill(argv[1], argv[2], &error) ? EXIT_DONE : command_refuse(&error);
}
