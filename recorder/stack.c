#include "recorder/stack.h"

#include "recorder/hash.h"
#include "recorder/log.h"
#include "recorder/native_stack.h"
#include "recorder/python_stack.h"

#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

struct placing {
    uint64_t unloads;
    const uintptr_t *addresses;
    size_t count;
    struct recorded_frame *frames;
};

static int read_unloads(struct dl_phdr_info *module, size_t size, void *unloads)
{
    (void)size;
    *(uint64_t *)unloads = module->dlpi_subs;
    return 1;
}

/* Once a library is unloaded, its addresses may become another's. So this count goes into every id
 * that is made of addresses. */
static uint64_t count_unloads(void)
{
    uint64_t unloads = 0;
    dl_iterate_phdr(read_unloads, &unloads);
    return unloads;
}

/* The path of the file that is mapped at the address, for the caller to free, or null. */
static char *mapped_path(uintptr_t address)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    if (!maps)
        return NULL;
    char *line = NULL, *path = NULL;
    for (size_t room = 0; getline(&line, &room, maps) > 0;) {
        const char *end = strchr(line, '-'), *name = strchr(line, '/');
        if (end && strtoull(end + 1, NULL, 16) > address) {
            path = name ? strndup(name, strcspn(name, "\n")) : NULL;
            break;
        }
    }
    free(line);
    fclose(maps);
    return path;
}

/* The program itself has no name among the modules. A library's may be relative to a working folder
 * that the program has since left, or be another file's by now. The mapping knows both. */
static uint64_t log_module(const struct dl_phdr_info *module, uintptr_t address, uint64_t unloads)
{
    const char *name = *module->dlpi_name ? module->dlpi_name : "/proc/self/exe";
    const uint64_t id = hash_text(hash_add(hash_add(0, unloads), module->dlpi_addr), name);
    if (!log_is_new(id))
        return id;

    char *resolved = mapped_path(address);
    resolved = resolved ? resolved : realpath(name, NULL);
    const char *path = resolved ? resolved : name;
    struct stat status = {0};
    char *gone = stat(path, &status) != 0 && resolved ? strstr(resolved, " (deleted)") : NULL;
    if (gone)
        *gone = '\0';
    const size_t bytes = sizeof(struct module_record) + strlen(path) + 1;
    struct module_record *record = log_reserve(bytes);
    if (record) {
        record->id = id;
        record->file_bytes = status.st_size;
        record->modified_ns = status.st_mtim.tv_sec * 1000000000 + status.st_mtim.tv_nsec;
        memcpy(record->path, path, strlen(path));
        log_commit(record, RECORD_MODULE, bytes);
    }
    free(resolved);
    return id;
}

static int place_in_module(struct dl_phdr_info *module, size_t size, void *data)
{
    (void)size;
    const struct placing *placing = data;
    uint64_t id = 0;
    for (size_t s = 0; s < module->dlpi_phnum; s++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[s];
        if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_X))
            continue;
        for (size_t i = 0; i < placing->count; i++) {
            const uintptr_t place = placing->addresses[i] - module->dlpi_addr;
            if (place - segment->p_vaddr > segment->p_memsz)
                continue;
            id = id ? id
                    : log_module(module, module->dlpi_addr + segment->p_vaddr, placing->unloads);
            placing->frames[i] = (struct recorded_frame){id, place};
        }
    }
    return 0;
}

/* Not inlined, so that a known stack needs no room for the frames. */
static __attribute__((noinline)) void define(uint64_t id, uint64_t unloads,
                                             const uintptr_t *addresses, size_t count)
{
    struct recorded_frame frames[NATIVE_MOST_FRAMES + PYTHON_MOST_FRAMES] = {0};
    dl_iterate_phdr(place_in_module, &(struct placing){unloads, addresses, count, frames});
    count += python_stack(frames + count);

    const size_t bytes = sizeof(struct stack_record) + count * sizeof *frames;
    struct stack_record *record = log_reserve(bytes);
    if (!record)
        return;
    record->id = id;
    record->count = (uint32_t)count;
    memcpy(record->frames, frames, count * sizeof *frames);
    log_commit(record, RECORD_STACK, bytes);
}

uint64_t stack_log(void)
{
    uintptr_t addresses[NATIVE_MOST_FRAMES];
    const uint64_t unloads = count_unloads();
    const size_t count = native_stack(addresses, unloads);
    uint64_t id = hash_add(hash_add(0, unloads), count);
    for (size_t i = 0; i < count; i++)
        id = hash_add(id, addresses[i]);
    id = python_stack_hash(id);
    if (log_is_new(id))
        define(id, unloads, addresses, count);
    return id;
}
