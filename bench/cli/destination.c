#include "cli/destination.h"

#include "base/file.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static bool expand(char **path, const char *pattern, int device, struct error *error)
{
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);

    *path = text_copy("");
    for (const char *at = pattern; *at; at++) {
        if (*at != '%' || *++at == '%')
            text_append(path, "%c", *at);
        else if (*at == 'h')
            text_append(path, "%s", host);
        else if (*at == 'd')
            text_append(path, "%d", device);
        else
            return error_set(
                error,
                "-o %s: %% must be followed by h (host name), d (device number) or another %%",
                pattern);
    }
    return true;
}

/* The claim is a file of its own, so that a killed run leaves no empty result. */
static bool take_claim(struct destination *destination)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "results/.%s.claim", basename(destination->path));
    const int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL, 0666);
    if (descriptor < 0)
        return false;
    close(descriptor);
    destination->claim = text_copy(path);
    return true;
}

static bool claim(struct destination *destination, const char *config, struct error *error)
{
    if (!file_make_folder("results", error))
        return false;
    char date[32];
    const time_t now = time(NULL);
    strftime(date, sizeof date, "%Y%m%d-%H%M%S", gmtime(&now));
    const char *name = text_equal(config, "-") ? "run" : basename(config);
    const char *ending = strrchr(name, '.');
    const int length = (int)(ending ? (size_t)(ending - name) : strlen(name));

    for (int attempt = 1;; attempt++) {
        destination->path = text_format("results/%.*s-%s", length, name, date);
        if (attempt > 1)
            text_append(&destination->path, "-%d", attempt);
        text_append(&destination->path, ".json");

        if (take_claim(destination)) {
            if (access(destination->path, F_OK) != 0)
                return true;
        } else if (errno != EEXIST) {
            return error_set(error, "%s: cannot write: %s", destination->path, strerror(errno));
        }
        destination_close(destination);
    }
}

static bool probe(struct destination *destination, struct error *error)
{
    /* Opening and closing a named pipe would send its reader away. */
    struct stat status;
    if (stat(destination->path, &status) == 0 && S_ISFIFO(status.st_mode))
        return true;

    struct output output;
    if (!output_open(&output, destination->path, error))
        return false;
    destination->rewritable = output.draft != NULL;
    output_abandon(&output);
    return true;
}

bool destination_open(struct destination *destination, const char *pattern, const char *config,
                      int device, struct error *error)
{
    *destination = (struct destination){0};
    const bool named = pattern ? expand(&destination->path, pattern, device, error)
                               : claim(destination, config, error);
    if (named && probe(destination, error))
        return true;
    destination_close(destination);
    return false;
}

void destination_close(struct destination *destination)
{
    if (destination->claim)
        unlink(destination->claim);
    free(destination->claim);
    free(destination->path);
    destination->path = destination->claim = NULL;
}
