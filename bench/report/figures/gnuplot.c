#include "report/figures/gnuplot.h"

#include "base/memory.h"
#include "base/text.h"

#include <spawn.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* Starting gnuplot takes longer than drawing a picture, so one process draws several. Each takes a
 * file descriptor. */
enum { BATCH = 64, MOST_PROCESSES = 16, MOST_DESCRIPTORS = 384 };

static FILE *memory_file(void)
{
    return memory_require(fdopen(memfd_create("gnuplot", MFD_CLOEXEC), "w+"));
}

/* Closes the file. */
static char *contents(FILE *file, size_t *length)
{
    fseek(file, 0, SEEK_END);
    const size_t size = (size_t)ftell(file);
    char *bytes = memory_new(size + 1, 1);
    rewind(file);
    *length = fread(bytes, 1, size, file);
    fclose(file);
    return bytes;
}

/* gnuplot gives the cause last. Closes the file. */
static bool fail_with_last_line(FILE *messages, struct error *error)
{
    size_t length;
    char *said = contents(messages, &length);
    const char *cause = "it printed no error message";
    for (char *rest = said, *line; (line = strsep(&rest, "\n"));)
        cause = *line ? line : cause;
    error_set(error, "gnuplot failed: %s", cause);
    free(said);
    return false;
}

/* Runs the commands, with no shell between, and closes their file. gnuplot inherits `outputs`. */
static bool run(FILE *commands, FILE *const *outputs, size_t count, struct error *error)
{
    FILE *messages = memory_file();
    rewind(commands);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fileno(commands), STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fileno(messages), STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fileno(messages), STDERR_FILENO);
    for (size_t i = 0; i < count; i++)
        posix_spawn_file_actions_adddup2(&actions, fileno(outputs[i]), fileno(outputs[i]));

    /* By name, since gnuplot reads its standard input a byte at a time. */
    char *const words[] = {"gnuplot", "--default-settings", "/dev/stdin", NULL};
    pid_t child;
    int status = 0;
    const int cause = posix_spawnp(&child, "gnuplot", &actions, NULL, words, environ);
    posix_spawn_file_actions_destroy(&actions);
    fclose(commands);
    if (!cause && (waitpid(child, &status, 0) < 0 || status != 0))
        return fail_with_last_line(messages, error);
    fclose(messages);
    return !cause || error_set(error, "cannot start gnuplot: %s", strerror(cause));
}

bool gnuplot_available(struct error *error)
{
    return run(memory_file(), NULL, 0, error) ||
           error_set(error, "figures need gnuplot; on Debian or Ubuntu, install it "
                            "with: sudo apt-get install gnuplot-nox");
}

/* gnuplot can fail to write and still exit 0. */
static bool is_whole(const struct picture *picture)
{
    const char *ending = text_equal(picture->format, "svg")   ? "</svg>"
                         : text_equal(picture->format, "pdf") ? "%%EOF"
                                                              : "IEND";
    const size_t tail = size_min(picture->length, 16);
    return memmem(picture->bytes + picture->length - tail, tail, ending, strlen(ending)) != NULL;
}

static bool draw_batch(struct picture *pictures, size_t count)
{
    FILE *commands = memory_file(), *outputs[BATCH] = {NULL};
    for (size_t i = 0; i < count; i++) {
        outputs[i] = memory_file();
        fprintf(commands,
                "format = \"%s\"\npicture = \"/dev/fd/%d\"\ndata = \"$data\"\n$data << END\n%sEND\n"
                "%s\nunset output\nreset session\n",
                pictures[i].format, fileno(outputs[i]), pictures[i].data, pictures[i].script);
    }
    struct error error;
    bool drawn = run(commands, outputs, count, &error);
    for (size_t i = 0; i < count; i++) {
        pictures[i].bytes = contents(outputs[i], &pictures[i].length);
        if (drawn && !is_whole(&pictures[i]))
            drawn = error_set(&error, "gnuplot wrote %s",
                              pictures[i].length ? "only a part" : "nothing");
    }
    for (size_t i = 0; !drawn && i < count; i++) {
        free(pictures[i].bytes);
        pictures[i].bytes = NULL;
    }
    if (!drawn && count == 1)
        pictures->failure = text_copy(error.text);
    return drawn;
}

void gnuplot_draw(struct picture *pictures, size_t count)
{
    const size_t processes = size_min((size_t)sysconf(_SC_NPROCESSORS_ONLN), MOST_PROCESSES);
    const size_t share = size_divide_up(size_max(count, 1), processes);
    const size_t size = size_min(share, size_min(BATCH, MOST_DESCRIPTORS / processes));
#pragma omp parallel for schedule(dynamic) num_threads((int)processes)
    for (size_t first = 0; first < count; first += size) {
        const size_t batch = size_min(count - first, size);
        if (draw_batch(&pictures[first], batch))
            continue;
        /* Alone, each fails for its own reason or not at all. */
        for (size_t i = 0; batch > 1 && i < batch; i++)
            draw_batch(&pictures[first + i], 1);
    }
}
