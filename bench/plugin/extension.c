#include "plugin/extension.h"

#include "analysis/pair.h"
#include "base/memory.h"
#include "base/text.h"
#include "plan/keyword.h"
#include "plugin/adapters.h"
#include "suites/custom/task.h"
#include "suites/suites.h"

#include <stdlib.h>

/* Each table has the suite's own rows, and then room for those of the plug-ins. */
struct extended_suite {
    struct suite suite;
    struct strategy *strategies; /* the names of the added ones are held here */
    size_t count;
    struct param params[SUITE_MAX_PARAMS + 1];
    const char **kernel_names; /* null if it has no parameter that takes kernels */
    struct value *kernels;
    struct phase phases[SUITE_MAX_PHASES + 1];
};

static const struct {
    const struct suite *suite;
    bool (*run)(struct trial *t);
} homes[PLUGGED_KINDS] = {
    [PLUGGED_COPY] = {&copy_suite, adapter_copy},
    [PLUGGED_ALLOC] = {&alloc_suite, adapter_alloc},
    [PLUGGED_TASK] = {&custom_suite, custom_run_task},
};

const char *extension_suite_of(const struct plugged *plugged)
{
    return homes[plugged->kind].suite->name;
}

static size_t suite_count(void)
{
    size_t count = 0;
    while (suites[count])
        count++;
    return count;
}

static void copy_rows(void *to, struct keywords table)
{
    memcpy(to, table.rows, keyword_count(table) * table.row_bytes);
}

static void copy_suite_with_room(struct extended_suite *extended, const struct suite *suite,
                                 size_t room)
{
    /* Where kernels are paired, each of its own strategies is there twice. */
    extended->count = keyword_count(KEYWORDS(suite->strategies));
    extended->strategies = memory_new(2 * extended->count + room + 1, sizeof(struct strategy));
    copy_rows(extended->strategies, KEYWORDS(suite->strategies));
    copy_rows(extended->params, KEYWORDS(suite->params));
    copy_rows(extended->phases, KEYWORDS(suite->phases));
    extended->suite = *suite;
    extended->suite.strategies = extended->strategies;
    extended->suite.params = extended->params;
    extended->suite.phases = extended->phases;

    for (struct param *param = extended->params; param->name; param++) {
        if (!param->takes_kernels)
            continue;
        const size_t count = keyword_count(KEYWORDS(param->words)) + room + 1;
        extended->kernel_names = memory_new(count, sizeof *extended->kernel_names);
        copy_rows(extended->kernel_names, KEYWORDS(param->words));
        param->words = extended->kernel_names;
        param->meanings = extended->kernels = memory_new(count, sizeof *extended->kernels);
    }
}

/* The table's last row, whose name is null, if there is none. */
static struct strategy *named(const struct extended_suite *extended, const char *name)
{
    return &extended->strategies[keyword_index(KEYWORDS(extended->strategies), name)];
}

/* `owner` is null for gpubench itself. */
static bool reject_name(const struct library *library, const struct plugged *plugged,
                        const struct plugged *owner, struct error *error)
{
    return error_set(error, "%s: the name \"%s\" is already taken, by %s%s", library->given,
                     plugged->name, owner ? owner->file : "gpubench itself",
                     owner && owner->file != library->given && !library->is_base
                         ? "; to compare two builds, give the older with --against"
                         : "");
}

static bool add_phases(struct extended_suite *extended, const struct plugged *plugged,
                       struct error *error)
{
    for (size_t i = 0; i < GPUBENCH_MOST_PHASES && plugged->task.phases[i]; i++) {
        const char *name = plugged->task.phases[i];
        const size_t index = keyword_index(KEYWORDS(extended->phases), name);
        if (index == SUITE_MAX_PHASES)
            return error_set(error, "%s: the tasks of a run can name at most %d phases together",
                             plugged->file, SUITE_MAX_PHASES);
        if (!extended->phases[index].name)
            extended->phases[index] = (struct phase){name, "A task's phase", .on_device = true};
    }
    return true;
}

/* `first` is the first plug-in. */
static bool add_strategy(struct extended_suite *extended, const struct library *library,
                         const struct plugged *plugged, const struct library *first, bool *paired,
                         struct error *error)
{
    if (extended->count == RESULT_MOST_NAMES)
        return error_set(error, "%s: a result holds at most %d strategies of one suite",
                         library->given, RESULT_MOST_NAMES);
    char *name = text_format("%s%s", plugged->name, library->is_base ? PAIR_SUFFIX : "");
    struct strategy *row = named(extended, name);
    const bool awaited = row->needs_plugin; /* the suite has kept this row for it */
    if ((row->name && !awaited) || strcasecmp(name, "ceiling") == 0) {
        free(name);
        return reject_name(library, plugged, row->plugged, error);
    }

    /* One that only the base has goes with the first plug-in, so that the gate misses it. */
    struct strategy *head = library->is_base ? named(extended, plugged->name) : NULL;
    const bool has_head = head && head->plugged;
    *row = (struct strategy){
        .name = name,
        .help = plugged->summary ? plugged->summary : "A plug-in's strategy",
        .run = homes[plugged->kind].run,
        .opt_in = has_head,
        .plugin = library->is_base ? first->path : library->path,
        .plugged = plugged,
        .is_base = has_head,
    };
    if (has_head)
        head->base = row;
    *paired |= has_head;
    extended->count += !awaited;
    return plugged->kind != PLUGGED_TASK || add_phases(extended, plugged, error);
}

/* Each strategy gets a row NAME@base, which runs the older build of a kernel that has one. */
static void pair_strategies(struct extended_suite *extended)
{
    for (size_t i = 0, count = extended->count; i < count; i++) {
        struct strategy *head = &extended->strategies[i];
        if (head->base || head->is_base)
            continue;
        struct strategy *row = &extended->strategies[extended->count++];
        *row = (struct strategy){text_format("%s" PAIR_SUFFIX, head->name), head->help, head->run,
                                 .opt_in = true, .is_base = true};
        head->base = row;
    }
}

static bool add_kernel(struct extended_suite *extended, const struct library *library,
                       const struct plugged *plugged, bool *paired, struct error *error)
{
    const size_t index = keyword_index(KEYWORDS(extended->kernel_names), plugged->name);
    struct value *kernel = &extended->kernels[index];
    if (library->is_base ? kernel->base != NULL : extended->kernel_names[index] != NULL)
        return reject_name(library, plugged, library->is_base ? kernel->base : kernel->plugged,
                           error);
    if (!library->is_base) {
        extended->kernel_names[index] = plugged->name;
        kernel->plugged = plugged;
    } else if (kernel->plugged) {
        kernel->base = plugged;
        pair_strategies(extended);
        *paired = true;
    }
    return true;
}

static bool add_library(struct extension *extension, const struct library *library,
                        const struct library *first, struct error *error)
{
    bool paired = false;
    FOR_EACH (plugged, library->rows, library->row_count) {
        for (size_t i = 0; suites[i]; i++) {
            struct extended_suite *extended = &extension->storage[i];
            if (suites[i] == homes[plugged->kind].suite &&
                !add_strategy(extended, library, plugged, first, &paired, error))
                return false;
            if (plugged->kind == PLUGGED_KERNEL && extended->kernels &&
                !add_kernel(extended, library, plugged, &paired, error))
                return false;
        }
    }
    return paired || !library->is_base ||
           error_set(error,
                     "--against %s: no --plugin has a %s with the same name as one in this build, "
                     "such as \"%s\"",
                     library->given, plugged_noun(library->rows), library->rows->name);
}

bool extension_make(struct extension *extension, const struct library *libraries, size_t count,
                    struct error *error)
{
    size_t room = 0;
    FOR_EACH (library, libraries, count)
        room += library->row_count;
    extension->storage = memory_new(suite_count(), sizeof *extension->storage);
    extension->suites = memory_new(suite_count() + 1, sizeof *extension->suites);
    for (size_t i = 0; suites[i]; i++) {
        copy_suite_with_room(&extension->storage[i], suites[i], room);
        extension->suites[i] = &extension->storage[i].suite;
    }
    FOR_EACH (library, libraries, count)
        if (!add_library(extension, library, libraries, error))
            return false;
    return true;
}

void extension_free(struct extension *extension)
{
    for (size_t i = 0; extension->storage && suites[i]; i++) {
        const struct extended_suite *extended = &extension->storage[i];
        FOR_EACH (row, extended->strategies, extended->count)
            if (row->plugged || row->is_base)
                free((char *)row->name);
        free(extended->strategies);
        free(extended->kernel_names);
        free(extended->kernels);
    }
    free(extension->storage);
    free(extension->suites);
}
