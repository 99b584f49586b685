#include "recorder/cupti.h"

#include "recorder/log.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { OLDEST_RELEASE = 12, NEWEST_RELEASE = 14, ALREADY_SUBSCRIBED = 39 };

struct cupti cupti;

struct search {
    cupti_listener *listener;
    enum problem_kind problem;
    char detail[sizeof(struct problem)];

    /* From the paths of what the program has loaded; empty if there is none. */
    char loaded[PATH_MAX];   /* its own CUPTI */
    char packages[PATH_MAX]; /* where pip put NVIDIA's libraries */
    char runtime[PATH_MAX];  /* the folder of its libcudart */
};

const char *cupti_result_text(int result)
{
    const char *text = NULL;
    cupti.GetResultString(result, &text);
    return text ? text : "an unknown error";
}

static bool find_functions(void *library)
{
#define FIND(name) (*(void **)&cupti.name = dlsym(library, "cupti" #name))
    return FIND(Subscribe) && FIND(EnableCallback) && FIND(GetCallbackName) &&
           FIND(GetResultString) && FIND(GetDeviceId) && FIND(GetStreamIdEx) &&
           FIND(ActivityRegisterTimestampCallback) && FIND(ActivityRegisterCallbacks) &&
           FIND(ActivitySetAttribute) && FIND(ActivityEnable) && FIND(ActivityDisable) &&
           FIND(ActivityGetNextRecord) && FIND(ActivityGetNumDroppedRecords) &&
           FIND(ActivityFlushAll);
}

/* Returns whether the search is over. */
static bool try_library(struct search *search, const char *path)
{
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return false;
    if (!find_functions(library)) {
        search->problem = PROBLEM_CUPTI_REFUSED;
        snprintf(search->detail, sizeof search->detail,
                 "%.200s is not CUPTI from CUDA 11.6 or later", path);
        dlclose(library);
        return false;
    }
    const int result = cupti.Subscribe(&cupti.subscriber, search->listener, NULL);
    if (result == 0)
        return true;
    cupti.subscriber = NULL;
    search->problem = result == ALREADY_SUBSCRIBED ? PROBLEM_CUPTI_TAKEN : PROBLEM_CUPTI_REFUSED;
    snprintf(search->detail, sizeof search->detail, "%.150s gives %.90s", path,
             cupti_result_text(result));
    return result == ALREADY_SUBSCRIBED;
}

/* `root` may be null or empty. */
static bool try_under(struct search *search, const char *root, const char *name)
{
    static const char *const folders[] = {"",    "lib64",    "extras/CUPTI/lib64",
                                          "lib", "cu13/lib", "cuda_cupti/lib"};
    for (size_t i = 0; root && *root && i < sizeof folders / sizeof *folders; i++) {
        char path[PATH_MAX + 64];
        snprintf(path, sizeof path, "%s/%s/%s", root, folders[i], name);
        if (try_library(search, path))
            return true;
    }
    return false;
}

static int note_module(struct dl_phdr_info *module, size_t size, void *searching)
{
    (void)size;
    struct search *search = searching;
    const char *path = module->dlpi_name, *end;
    if (strstr(path, "libcupti") && strstr(path, ".so"))
        snprintf(search->loaded, PATH_MAX, "%s", path);
    if ((end = strstr(path, "-packages/")))
        snprintf(search->packages, PATH_MAX, "%.*s-packages/nvidia", (int)(end - path), path);
    if ((end = strstr(path, "/libcudart.so")))
        snprintf(search->runtime, PATH_MAX, "%.*s", (int)(end - path), path);
    return 0;
}

/* The program's own comes first: two in one process do not work together. */
static void try_all(struct search *search)
{
    dl_iterate_phdr(note_module, search);
    if (*search->loaded && try_library(search, search->loaded))
        return;
    for (int release = NEWEST_RELEASE; release >= OLDEST_RELEASE; release--) {
        char name[32];
        snprintf(name, sizeof name, "libcupti.so.%d", release);
        if (try_under(search, search->packages, name) || try_under(search, search->runtime, name) ||
            try_library(search, name) || try_under(search, getenv("CUDA_HOME"), name) ||
            try_under(search, getenv("CONDA_PREFIX"), name) ||
            try_under(search, RECORDER_CUPTI_DIR, name) ||
            try_under(search, "/usr/local/cuda", name))
            return;
    }
}

bool cupti_open(cupti_listener *listener)
{
    static struct search search; /* too large for the stack of any thread that may come here */
    search = (struct search){.listener = listener, .problem = PROBLEM_NO_CUPTI};
    const char *named = getenv(RECORDER_CUPTI);
    if (!named)
        try_all(&search);
    else if (!try_library(&search, named) && search.problem == PROBLEM_NO_CUPTI)
        snprintf(search.detail, sizeof search.detail, "%s", dlerror());
    dlerror(); /* or the program would take the search's failures for its own */
    if (!cupti.subscriber)
        log_problem(search.problem, search.detail);
    return cupti.subscriber;
}
