#include "cli/option.h"

#include "base/file.h"
#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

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

bool option_number(const struct command_option *option, const char *text, uint64_t max,
                   uint64_t *number, struct error *error)
{
    if (!text)
        return true;
    char *end;
    errno = 0;
    *number = strtoull(text, &end, 10);
    if (!isdigit((unsigned char)*text) || *end || errno || *number > max)
        return error_set(error, "--%s: \"%s\" is not a whole number from 0 to %" PRIu64,
                         option->name, text, max);
    return true;
}

bool option_folder(const char *path, struct error *error)
{
    return !path || !text_equal(path, "-") ||
           error_set(error, "--output: this writes a folder, which cannot go to standard output");
}

bool option_spares(const char *path, const char *const *inputs, const char *what,
                   struct error *error)
{
    for (; path && *inputs; inputs++)
        if (file_would_replace(path, *inputs))
            return error_set(error, "%s: writing there would replace %s being read", path, what);
    return true;
}
