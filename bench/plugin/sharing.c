#include "plugin/sharing.h"

#include "base/memory.h"
#include "base/text.h"

#include <link.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

/* A file that loading a plug-in by itself adds to the process. */
struct part {
    char *name; /* that the loader knows it by */
    char *path;
    struct object object;
};

struct build {
    const struct library *library;
    struct part *parts;
    size_t part_count;
};

struct listing {
    size_t seen, old; /* objects */
    FILE *stream;     /* or null, to count them */
};

static int list_object(struct dl_phdr_info *object, size_t bytes, void *data)
{
    (void)bytes;
    struct listing *listing = data;
    if (++listing->seen > listing->old && listing->stream)
        fwrite(object->dlpi_name, strlen(object->dlpi_name) + 1, 1, listing->stream);
    return 0;
}

/* In a child, where no other plug-in can answer for its libraries. What goes wrong here has done
 * so in the survey, and was reported then. */
static _Noreturn void list_parts(const struct library *library, FILE *stream)
{
    struct listing before = {0};
    close(STDOUT_FILENO);
    close(STDERR_FILENO);
    dl_iterate_phdr(list_object, &before);
    library_map(library);
    dl_iterate_phdr(list_object, &(struct listing){.old = before.seen, .stream = stream});
    fflush(stream);
    _exit(0);
}

/* The toolkit's and the compiler's code is no part of what is being compared. */
static bool is_toolchain_library(const char *name)
{
    static const char *const starts[] = {"libcudart.",  "libcuda.", "libstdc++.", "libgcc_s.",
                                         "libpthread.", "librt.",   "libdl."};
    FOR_EACH (start, starts, COUNT_OF(starts))
        if (strncmp(name, *start, strlen(*start)) == 0)
            return true;
    return false;
}

static bool is_toolchain_symbol(const char *mangled)
{
    static const char *const spaces[] = {"St", "9__gnu_cxx", "3cub", "6thrust", "4cuda"};
    const char *space = mangled + strspn(mangled, "_ZGVNK");
    FOR_EACH (start, spaces, COUNT_OF(spaces))
        if (strncmp(space, *start, strlen(*start)) == 0)
            return true;
    return false;
}

static bool add_part(struct build *build, const char *found, struct error *error)
{
    char *path = is_toolchain_library(basename(found)) ? NULL : realpath(found, NULL);
    if (!path)
        return true;
    build->parts = memory_extend(build->parts, build->part_count, sizeof *build->parts);
    struct part *part = &build->parts[build->part_count++];
    *part = (struct part){text_copy(basename(found)), path};
    return object_read_symbols(&part->object, path, error);
}

static bool find_parts(struct build *build, struct error *error)
{
    int ends[2];
    fflush(NULL);
    const pid_t child = pipe(ends) == 0 ? fork() : -1;
    if (child < 0)
        return error_set(error, "cannot start a process to examine %s", build->library->given);
    if (child == 0)
        list_parts(build->library, memory_require(fdopen(ends[1], "w")));

    close(ends[1]);
    FILE *stream = memory_require(fdopen(ends[0], "r"));
    char *found = NULL;
    bool read = true;
    for (size_t room = 0; getdelim(&found, &room, '\0', stream) > 0;)
        read = read && add_part(build, found, error);
    free(found);
    fclose(stream);
    waitpid(child, NULL, 0);
    return read;
}

static const char *common_symbol(const struct object *a, const struct object *b)
{
    FOR_EACH (name, a->unique_symbols, a->unique_count)
        for (size_t i = 0; i < b->unique_count && !is_toolchain_symbol(*name); i++)
            if (text_equal(*name, b->unique_symbols[i]))
                return *name;
    return NULL;
}

static bool lies_beside(const char *path, const struct library *library)
{
    const size_t folder = (size_t)(basename(path) - path);
    return strncmp(path, library->path, folder) == 0 && !strchr(library->path + folder, '/');
}

static bool check_common_file(const struct library *a, const struct library *b, const char *path,
                              char **shared, struct error *error)
{
    if (a->is_base == b->is_base)
        return true;
    if (lies_beside(path, a) || lies_beside(path, b))
        return error_set(error, "both load %s; link each build's own copy of it statically", path);
    text_append(shared, "%s%s", *shared ? ", " : "", path);
    return true;
}

static bool check_parts(const struct build *a, const struct part *x, const struct build *b,
                        const struct part *y, char **shared, struct error *error)
{
    if (text_equal(x->path, y->path))
        return check_common_file(a->library, b->library, x->path, shared, error);
    if (x != a->parts && y != b->parts && text_equal(x->name, y->name))
        return object_files_equal(x->path, y->path) ||
               error_set(error,
                         "each needs its own %s, and only the first would be loaded; link it "
                         "statically, or give each build's another soname",
                         x->name);
    const char *symbol = common_symbol(&x->object, &y->object);
    return !symbol || error_set(error,
                                "both define the C++ unique symbol %s, which exists once in a "
                                "process; build them with -fvisibility=hidden or -fno-gnu-unique",
                                symbol);
}

static bool check_builds(const struct build *a, const struct build *b, char **shared,
                         struct error *error)
{
    bool apart =
        !text_equal(a->library->path, b->library->path) ||
        error_set(error,
                  "they are the same file; to compare a build with itself, make a copy of it");
    FOR_EACH (x, a->parts, a->part_count)
        FOR_EACH (y, b->parts, b->part_count)
            apart = apart && check_parts(a, x, b, y, shared, error);
    return apart || error_locate(error, "%s and %s would share their code", a->library->given,
                                 b->library->given);
}

bool sharing_check(const struct library *libraries, size_t count, char **shared,
                   struct error *error)
{
    struct build *builds = memory_new(count, sizeof *builds);
    bool apart = true;
    for (size_t i = 0; apart && count > 1 && i < count; i++) {
        builds[i].library = &libraries[i];
        apart = find_parts(&builds[i], error);
        for (size_t k = 0; apart && k < i; k++)
            apart = check_builds(&builds[k], &builds[i], shared, error);
    }
    FOR_EACH (build, builds, count) {
        for (size_t i = 0; i < build->part_count; i++) {
            object_free(&build->parts[i].object);
            free(build->parts[i].name);
            free(build->parts[i].path);
        }
        free(build->parts);
    }
    free(builds);
    return apart;
}
