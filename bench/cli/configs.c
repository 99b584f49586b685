#include "cli/configs.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#define FOLDER "configs"

/* "copy", "copy.json" and "configs/copy.json" are all the same one. */
static char *find_shipped(const char *name)
{
    const bool has_folder = strncmp(name, FOLDER "/", strlen(FOLDER "/")) == 0;
    const char *ending = strrchr(name, '.');
    char *whole = text_format("%s%s%s", has_folder ? "" : FOLDER "/", name,
                              ending && text_equal(ending, ".json") ? "" : ".json");
    char *found = file_shipped(whole);
    free(whole);
    return found;
}

static char *find(const char *name, struct error *error)
{
    /* Whoever writes ./copy.json means that file, even if it is not there. */
    if (text_equal(name, "-") || *name == '.' || *name == '/')
        return text_copy(name);
    struct stat status;
    const int cause = stat(name, &status) == 0 ? 0 : errno;
    char *shipped = cause || S_ISDIR(status.st_mode) ? find_shipped(name) : NULL;
    if (shipped || cause != ENOENT)
        return shipped ? shipped : text_copy(name);

    char *folder = file_shipped(FOLDER);
    error_set(error, "\"%s\" is neither a file nor one of the shipped configs, which are %s%s",
              name, folder ? "in " : "not installed", folder ? folder : "");
    free(folder);
    return NULL;
}

char **configs_find(const char *const *names, struct error *error)
{
    size_t count = 0;
    while (names[count])
        count++;
    char **paths = memory_new(count + 1, sizeof *paths);
    for (size_t i = 0; i < count; i++) {
        paths[i] = find(names[i], error);
        if (!paths[i]) {
            configs_free(paths);
            return NULL;
        }
    }
    return paths;
}

void configs_free(char **paths)
{
    for (size_t i = 0; paths && paths[i]; i++)
        free(paths[i]);
    free(paths);
}
