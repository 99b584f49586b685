#include "profile/saver.h"

#include "base/file.h"
#include "profile/gzip.h"

#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static bool is_gzip_name(const char *path)
{
    const char *ending = strrchr(path, '.');
    return ending && strcasecmp(ending, ".gz") == 0;
}

static bool save(const struct processes *processes, const char *incomplete, const char *path,
                 struct error *error)
{
    struct output output;
    if (!output_open(&output, path, error))
        return false;
    FILE *json = is_gzip_name(path) ? gzip_open(output.stream) : output.stream;
    processes_write_json(processes, incomplete, json);
    if (json != output.stream)
        fclose(json);
    return output_commit(&output, error);
}

/* Where no process can be made, this one does the work. */
struct saver saver_start(const struct processes *processes, const char *incomplete,
                         const char *path, void (*complain)(const struct error *error))
{
    const pid_t process = fork();
    if (process > 0)
        return (struct saver){process, .complain = complain};
    struct error error;
    const bool saved = save(processes, incomplete, path, &error);
    if (!saved)
        complain(&error);
    if (process == 0)
        _exit(!saved);
    return (struct saver){.saved = saved};
}

bool saver_finish(struct saver *saver)
{
    int status = 0;
    if (saver->process)
        saver->saved = waitpid(saver->process, &status, 0) > 0 && status == 0;
    if (WIFSIGNALED(status)) {
        struct error error;
        error_set(&error, "the process that writes it was killed by a signal: %s",
                  strsignal(WTERMSIG(status)));
        saver->complain(&error);
    }
    saver->process = 0;
    return saver->saved;
}
