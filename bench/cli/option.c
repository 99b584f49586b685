#include "cli/option.h"

#include "base/text.h"

#include <stdlib.h>
#include <sys/stat.h>

bool option_choice(const struct command_option *option, const char *text, size_t *index,
                   struct error *error)
{
    char *choices = text_copy(option->value), *rest = choices;
    *index = 0;
    const char *choice = strsep(&rest, "|");
    for (; text && choice && !text_equal(choice, text); ++*index)
        choice = strsep(&rest, "|");
    const bool known = choice != NULL;
    free(choices);
    return known ||
           error_set(error, "--%s: \"%s\" is not one of %s", option->name, text, option->value);
}

bool option_spares_operands(const char *path, const struct arguments *arguments,
                            struct error *error)
{
    struct stat output, input;
    if (!path || stat(path, &output) != 0 || !S_ISREG(output.st_mode))
        return true;
    for (const char *const *operand = arguments->operands; *operand; operand++)
        if (stat(*operand, &input) == 0 && input.st_dev == output.st_dev &&
            input.st_ino == output.st_ino)
            return error_set(error, "%s: writing there would replace a result being read", path);
    return true;
}
