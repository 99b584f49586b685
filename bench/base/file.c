#include "base/file.h"

#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

const char *file_name(const char *path)
{
    return text_equal(path, "-") ? "standard input" : path;
}

static bool same_inode(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

bool file_would_replace(const char *output, const char *input)
{
    struct stat written, read;
    if (text_equal(output, "-") || stat(output, &written) != 0 || !S_ISREG(written.st_mode))
        return false;
    return (text_equal(input, "-") ? fstat(STDIN_FILENO, &read) : stat(input, &read)) == 0 &&
           same_inode(&written, &read);
}

FILE *file_standard_stream(const char *path)
{
    if (text_equal(path, "-"))
        return stdout;
    /* A terminal or /dev/null may well be shared, and has nothing to lose by being opened again. */
    struct stat named, held;
    if (stat(path, &named) != 0 || S_ISCHR(named.st_mode))
        return NULL;
    if (fstat(STDOUT_FILENO, &held) == 0 && same_inode(&named, &held))
        return stdout;
    return fstat(STDERR_FILENO, &held) == 0 && same_inode(&named, &held) ? stderr : NULL;
}

static char *read_stream(FILE *stream, size_t limit_bytes, size_t *length, struct error *error)
{
    struct stat status;
    bool too_large = fstat(fileno(stream), &status) == 0 && S_ISREG(status.st_mode) &&
                     (size_t)status.st_size > limit_bytes;
    char *text = NULL;
    *length = 0;
    for (size_t capacity = 64 * KIB; !too_large; capacity *= 2) {
        capacity = size_min(capacity - 1, limit_bytes) + 1;
        text = memory_require(realloc(text, size_add(capacity, 1)));
        *length += fread(text + *length, 1, capacity - *length, stream);
        text[*length] = '\0';
        too_large = *length > limit_bytes;
        if (*length < capacity)
            break;
    }
    if (too_large)
        error_set(error, "larger than the limit of %s", units_bytes((double)limit_bytes).text);
    else if (ferror(stream))
        error_set(error, "cannot read: %s", strerror(errno));
    else
        return text;
    free(text);
    return NULL;
}

char *file_read(const char *path, size_t limit_bytes, size_t *length, struct error *error)
{
    const bool piped = text_equal(path, "-");
    FILE *stream = piped ? stdin : fopen(path, "rb");
    if (!stream) {
        error_set(error, "%s: cannot read: %s", path, strerror(errno));
        return NULL;
    }
    char *text = read_stream(stream, limit_bytes, length, error);
    if (!piped)
        fclose(stream);
    if (!text)
        error_locate(error, "%s", file_name(path));
    return text;
}

static bool is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool file_make_folder(const char *path, struct error *error)
{
    char *folder = text_format("%s/", path);
    bool made = *path || error_set(error, "a folder's name is empty");
    for (char *end = strchr(folder + 1, '/'); made && end; end = strchr(end + 1, '/')) {
        *end = '\0';
        const int cause = mkdir(folder, 0777) == 0 ? 0 : errno;
        if (cause && !is_folder(folder))
            made = error_set(error, "%s: cannot make the folder: %s", folder, strerror(cause));
        *end = '/';
    }
    free(folder);
    return made;
}

char *file_shipped(const char *name)
{
    /* Beside the program in a build folder, and above it once installed. */
    static const char *const homes[] = {"share/gpubench", "../share/gpubench"};

    char *program = realpath("/proc/self/exe", NULL);
    const char *folder = program ? dirname(program) : ".";
    char *found = NULL;
    for (size_t i = 0; !found && i < COUNT_OF(homes); i++) {
        char *path = text_format("%s/%s/%s", folder, homes[i], name);
        found = realpath(path, NULL);
        free(path);
    }
    free(program);
    return found;
}

static bool cannot_write(const struct output *output, struct error *error)
{
    return error_set(error, "%s: cannot write: %s",
                     output->stream == stdout ? "standard output" : output->path, strerror(errno));
}

/* The draft lies beside the file, since a rename is atomic only within a file system. */
static bool open_draft(struct output *output, struct error *error)
{
    char *copy = text_copy(output->path);
    const char *folder = dirname(copy);
    const bool placed = file_make_folder(folder, error);
    output->draft = text_format("%s/.gpubench-XXXXXX", folder);
    free(copy);

    const int descriptor = placed ? mkstemp(output->draft) : -1;
    if (descriptor < 0)
        return placed && cannot_write(output, error);
    output->stream = memory_require(fdopen(descriptor, "w"));

    const mode_t mask = umask(0);
    umask(mask);
    struct stat old;
    fchmod(descriptor, stat(output->path, &old) == 0 ? old.st_mode & 0777 : 0666 & ~mask);
    return true;
}

/* The file behind a link is replaced, or made, and the link stays. */
static void follow_links(char **path)
{
    char target[PATH_MAX];
    for (ssize_t length; (length = readlink(*path, target, sizeof target)) > 0;) {
        char *next = *target == '/' ? text_format("%.*s", (int)length, target)
                                    : text_format("%s/%.*s", dirname(*path), (int)length, target);
        free(*path);
        *path = next;
    }
}

static bool open_stream(struct output *output, struct error *error)
{
    const size_t length = strlen(output->path);
    if (length == 0 || output->path[length - 1] == '/')
        return error_set(error, "\"%s\": cannot write: not a file's name", output->path);

    struct stat status;
    const bool exists = stat(output->path, &status) == 0;
    if (!exists && errno != ENOENT) /* a circle of links ends here too */
        return cannot_write(output, error);
    if (exists && !S_ISREG(status.st_mode)) {
        output->stream = fopen(output->path, "w");
        return output->stream || cannot_write(output, error);
    }
    follow_links(&output->path);
    if (exists && access(output->path, W_OK) != 0)
        return cannot_write(output, error);
    return open_draft(output, error);
}

bool output_open(struct output *output, const char *path, struct error *error)
{
    *output = (struct output){.stream = file_standard_stream(path), .path = text_copy(path)};
    if (!output->stream && !open_stream(output, error))
        output_abandon(output);
    return output->stream != NULL;
}

bool output_commit(struct output *output, struct error *error)
{
    bool written = fflush(output->stream) == 0 && !ferror(output->stream);
    if (written && output->draft)
        written = (output->derived || fsync(fileno(output->stream)) == 0) &&
                  rename(output->draft, output->path) == 0;
    if (written) {
        free(output->draft);
        output->draft = NULL;
    } else {
        cannot_write(output, error);
        clearerr(output->stream); /* or the error on standard output is reported again at exit */
    }
    output_abandon(output);
    return written;
}

void output_abandon(struct output *output)
{
    if (output->stream && output->draft)
        unlink(output->draft);
    if (output->stream && output->stream != stdout && output->stream != stderr)
        fclose(output->stream);
    free(output->draft);
    free(output->path);
    *output = (struct output){0};
}
