#include "base/text.h"
#include "cli/command.h"

static int dispatch(int argc, char **argv)
{
    if (argc < 2) {
        command_execute(commands[0], 2, (char *[]){argv[0], (char[]){"--help"}, NULL});
        return EXIT_BAD_INPUT;
    }
    if (text_equal(argv[1], "--version")) {
        puts("gpubench " GPUBENCH_VERSION);
        return EXIT_DONE;
    }
    if (argv[1][0] == '-')
        return command_execute(commands[0], argc, argv);

    struct nearest nearest = {.typed = argv[1]};
    for (const struct command *const *command = commands; *command; command++) {
        if (text_equal(argv[1], (*command)->name))
            return command_execute(*command, argc - 1, argv + 1);
        nearest_offer(&nearest, (*command)->name);
    }
    nearest_offer(&nearest, "--help");
    nearest_offer(&nearest, "--version");
    struct error error;
    if (strpbrk(argv[1], "./"))
        error_set(&error,
                  "\"%s\" is not a command; run a config with -c, or print a result with `show`",
                  argv[1]);
    else
        nearest_reject(&nearest, "command", &error);
    return command_refuse(&error);
}

int main(int argc, char **argv)
{
    const int code = dispatch(argc, argv);
    const int cause = command_flush();
    if (!cause)
        return code;
    command_say("standard output: cannot write: %s", strerror(cause));
    return code == EXIT_DONE ? EXIT_BAD_INPUT : code;
}
