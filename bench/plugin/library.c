#include "plugin/library.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "base/utf8.h"
#include "plan/keyword.h"
#include "result/result.h"

#include <ctype.h>
#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { INTERFACE = 1, MOST_NAME_BYTES = 60 };

static bool is_built_by_user(const char *plugin)
{
    char *name = text_format("plugins/%s.cu", plugin), *source = file_shipped(name);
    const bool found = source != NULL;
    free(source);
    free(name);
    return found;
}

/* A file in the working folder comes first, as with configs. */
static char *find_file(const char *given, struct error *error)
{
    char *path = realpath(given, NULL);
    const int cause = errno;
    struct stat status;
    if (path && (strchr(given, '/') || (stat(path, &status) == 0 && !S_ISDIR(status.st_mode))))
        return path;
    free(path);
    if (strchr(given, '/')) {
        error_set(error, "%s: cannot read: %s", given, strerror(cause));
        return NULL;
    }
    char *name = text_format("../../lib/gpubench/%s%s", given, strchr(given, '.') ? "" : ".so");
    path = file_shipped(name);
    free(name);
    if (!path && is_built_by_user(given))
        error_set(error, "the plug-in \"%s\" is not built yet; run: gpubench-build-plugin %s",
                  given, given);
    else if (!path)
        error_set(error, "\"%s\" is neither a file nor a shipped plug-in", given);
    return path;
}

static bool reject_as_newer(const struct library *library, struct error *error)
{
    return error_set(error,
                     "%s: built for a newer plug-in interface than gpubench " GPUBENCH_VERSION
                     " has; update gpubench, or build it with this release's header",
                     library->given);
}

bool library_find(struct library *library, const char *given, bool is_base, struct error *error)
{
    *library = (struct library){given, find_file(given, error), is_base};
    if (!library->path || !object_read(&library->object, library->path, error))
        return false;
    return library->object.interface <= INTERFACE || reject_as_newer(library, error);
}

void *library_map(const struct library *library)
{
    /* The static runtime hides its functions, so a plug-in that links none needs the shared one. */
    if (library->object.calls_runtime && !dlsym(RTLD_DEFAULT, "cudaMalloc")) {
        char *runtime = text_format("libcudart.so.%d", CUDART_VERSION / 1000);
        dlopen(runtime, RTLD_NOW | RTLD_GLOBAL);
        free(runtime);
    }
    return dlopen(library->path, RTLD_NOW | RTLD_LOCAL);
}

/* Copies a struct of another release. False if it sets a member that this one does not have. */
static bool adopt(void *ours, size_t our_bytes, const void *theirs, size_t their_bytes)
{
    memcpy(ours, theirs, size_min(our_bytes, their_bytes));
    for (size_t i = our_bytes; i < their_bytes; i++)
        if (((const char *)theirs)[i])
            return false;
    return true;
}

static bool is_name(const char *name)
{
    const size_t length = name ? strlen(name) : 0;
    if (length == 0 || length > MOST_NAME_BYTES || utf8_span(name) < length || strpbrk(name, "/@"))
        return false;
    for (size_t i = 0; i < length; i++)
        if (iscntrl((unsigned char)name[i]))
            return false;
    return name[0] != ' ' && name[length - 1] != ' ';
}

static bool check_name(const char *name, const char *noun, struct error *error)
{
    return is_name(name) ||
           error_set(error,
                     "\"%s\" cannot be a %s's name, which has 1 to %d bytes of UTF-8, no \"/\" or "
                     "\"@\", and no space at its ends",
                     name ? name : "", noun, MOST_NAME_BYTES);
}

static bool check_kernel(const struct gpubench_kernel *kernel, struct error *error)
{
    const char *name = kernel->name;
    if (strchr(name, ','))
        return error_set(error, "\"%s\" has a comma, which --set would take for two kernels", name);
    if (!kernel->launch || !kernel->element_bytes || !kernel->outputs)
        return error_set(error, "\"%s\" needs `element_bytes`, `outputs` and `launch`", name);
    if (size_add(kernel->inputs, kernel->outputs) > GPUBENCH_MOST_ARRAYS)
        return error_set(error, "\"%s\" has more than %d arrays", name, GPUBENCH_MOST_ARRAYS);
    if (!(kernel->tolerance >= 0 && kernel->tolerance < 1))
        return error_set(error, "\"%s\" needs a `tolerance` from 0 to below 1", name);
    return (kernel->scalar <= GPUBENCH_DOUBLE && kernel->layouts <= GPUBENCH_FLAT &&
            kernel->slicing <= GPUBENCH_BY_ELEMENTS) ||
           error_set(error, "\"%s\" has an unknown `scalar`, `layouts` or `slicing`", name);
}

static bool check_task(const struct gpubench_task *task, struct error *error)
{
    static const char *const taken[] = {"time",    "event",          "submit", "first",
                                        "setup",   "teardown",       "stall",  "cpu",
                                        "ceiling", COUNTER_RESERVED, NULL};
    if (!task->run || !task->check)
        return error_set(error, "\"%s\" needs both `run` and `check`", task->name);
    for (size_t i = 0; i < GPUBENCH_MOST_PHASES && task->phases[i]; i++) {
        if (!check_name(task->phases[i], "phase", error))
            return false;
        if (taken[keyword_index(KEYWORDS(taken), task->phases[i])])
            return error_set(
                error,
                "\"%s\" cannot be a phase's name: gpubench already has a metric with that name",
                task->phases[i]);
    }
    return true;
}

static bool check_row(const struct plugged *row, struct error *error)
{
    if (!check_name(row->name, plugged_noun(row), error))
        return false;
    switch (row->kind) {
    case PLUGGED_COPY:
        return row->copy.copy || error_set(error, "\"%s\" has no `copy`", row->name);
    case PLUGGED_ALLOC:
        return (row->alloc.allocate && row->alloc.release) ||
               error_set(error, "\"%s\" needs both `allocate` and `release`", row->name);
    case PLUGGED_KERNEL:
        return check_kernel(&row->kernel, error);
    default:
        return check_task(&row->task, error);
    }
}

struct plugged *library_add_row(struct library *library, enum plugged_kind kind)
{
    library->rows = memory_extend(library->rows, library->row_count, sizeof *library->rows);
    struct plugged *row = &library->rows[library->row_count++];
    row->kind = kind;
    row->file = library->given;
    row->holds_runtime = library->object.holds_runtime;
    return row;
}

static bool read_tables(struct library *library, const struct gpubench_plugin *exported,
                        struct gpubench_sizes sizes, struct error *error)
{
    struct gpubench_plugin plugin = {0};
    if (!adopt(&plugin, sizeof plugin, exported, exported->size))
        return reject_as_newer(library, error);
    const struct {
        const void *rows;
        size_t count, their_bytes, our_bytes;
        const char *members;
    } tables[PLUGGED_KINDS] = {
        [PLUGGED_COPY] = {plugin.copies, plugin.copy_count, plugin.copy_size, sizeof *plugin.copies,
                          ".copies with .copy_count"},
        [PLUGGED_ALLOC] = {plugin.allocs, plugin.alloc_count, plugin.alloc_size,
                           sizeof *plugin.allocs, ".allocs with .alloc_count"},
        [PLUGGED_KERNEL] = {plugin.kernels, plugin.kernel_count, sizes.kernel_size,
                            sizeof *plugin.kernels, ".kernels with .kernel_count"},
        [PLUGGED_TASK] = {plugin.tasks, plugin.task_count, sizes.task_size, sizeof *plugin.tasks,
                          ".tasks with .task_count"},
    };
    for (enum plugged_kind kind = 0; kind < PLUGGED_KINDS; kind++) {
        if (!tables[kind].rows != !tables[kind].count)
            return error_set(error, "%s: GPUBENCH_PLUGIN needs %s", library->given,
                             tables[kind].members);
        for (size_t i = 0; i < tables[kind].count; i++) {
            struct plugged *row = library_add_row(library, kind);
            if (!adopt((char *)row + offsetof(struct plugged, name), tables[kind].our_bytes,
                       (const char *)tables[kind].rows + i * tables[kind].their_bytes,
                       tables[kind].their_bytes))
                return reject_as_newer(library, error);
            if (!check_row(row, error))
                return error_locate(error, "%s", library->given);
        }
    }
    return library->row_count > 0 ||
           error_set(error, "%s: GPUBENCH_PLUGIN is empty; give it at least one list, such as %s",
                     library->given, tables->members);
}

bool library_load(struct library *library, struct error *error)
{
    void *handle = library_map(library);
    if (!handle) {
        const char *cause = dlerror();
        return error_set(error, "%s: cannot be loaded: %s%s", library->given, cause,
                         strstr(cause, "symbol: cuda") && !dlsym(RTLD_DEFAULT, "cudaMalloc")
                             ? "; link it to the CUDA runtime"
                             : "");
    }
    const struct gpubench_plugin *exported = dlsym(handle, "gpubench_plugin_v1");
    if (!exported)
        return error_set(error,
                         "%s: not a plug-in: it lacks the symbol gpubench_plugin_v1, which "
                         "GPUBENCH_PLUGIN(...) defines",
                         library->given);

    /* A plug-in of release 1.1 lacks these, and so does one whose version script hides them. */
    static const struct gpubench_sizes ours = {sizeof(struct gpubench_kernel),
                                               sizeof(struct gpubench_task)};
    const struct gpubench_sizes *sizes = dlsym(handle, "gpubench_plugin_v1_sizes");
    return read_tables(library, exported, sizes ? *sizes : ours, error);
}

/* A new worker loads the file anew, and must not get a build that has replaced it meanwhile. */
bool library_bind(const struct library *library, struct error *error)
{
    struct library now = {library->given, text_copy(library->path)};
    bool bound = object_read(&now.object, now.path, error) &&
                 (text_equal(now.object.sha256, library->object.sha256) ||
                  error_set(error, "%s has changed since the run began", library->given)) &&
                 library_load(&now, error);
    for (size_t i = 0; bound && i < library->row_count; i++) {
        struct plugged *row = &library->rows[i];
        bound = (i < now.row_count && now.rows[i].kind == row->kind &&
                 text_equal(now.rows[i].name, row->name)) ||
                error_set(error, "%s: its tables differ each time that it is loaded", now.given);
        if (bound)
            memcpy((char *)row + offsetof(struct plugged, name),
                   (char *)&now.rows[i] + offsetof(struct plugged, name),
                   sizeof *row - offsetof(struct plugged, name));
    }
    library_free(&now);
    return bound;
}

void library_free(struct library *library)
{
    object_free(&library->object);
    free(library->rows);
    cJSON_Delete(library->survey);
    free(library->path);
}
