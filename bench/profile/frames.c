#include "profile/frames.h"

#include "base/memory.h"
#include "base/text.h"
#include "profile/symbols.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>

/* The frames at one return address, or of a whole stack. Innermost first. */
struct found_frames {
    uint32_t *all;
    size_t count;
};

static void append(struct found_frames *list, uint32_t frame)
{
    list->all = memory_extend(list->all, list->count, sizeof *list->all);
    list->all[list->count++] = frame;
}

#define STARTS_WITH_ANY(text, ...) starts_with_any(text, (const char *const[]){__VA_ARGS__, NULL})
static bool starts_with_any(const char *text, const char *const *starts)
{
    while (*starts && !text_after(text, *starts))
        starts++;
    return *starts != NULL;
}

static bool is_unchanged(const struct module_record *module)
{
    struct stat status;
    return stat(module->path, &status) == 0 && status.st_size == module->file_bytes &&
           status.st_mtim.tv_sec * 1000000000 + status.st_mtim.tv_nsec == module->modified_ns;
}

static uint32_t open_file(struct frames *frames, const struct module_record *module)
{
    char *key = text_format("%" PRId64 " %s", module->modified_ns, module->path);
    const uint32_t count = frames->files.count;
    const uint32_t number = numbering_add(&frames->files, key, strlen(key));
    free(key);
    if (number <= count)
        return number;
    const bool unchanged = is_unchanged(module);
    frames->symbols = memory_extend(frames->symbols, count, sizeof *frames->symbols);
    frames->symbols[count] = unchanged ? symbols_open(module->path) : NULL;
    if (!unchanged && !frames->replaced && *module->path == '/')
        frames->replaced = text_copy(module->path);
    return number;
}

/* A function without a symbol is named by its address. */
static const struct found_frames *look_up(struct frames *frames, const struct module_record *module,
                                          uint64_t address)
{
    const uint64_t key[] = {open_file(frames, module), address};
    const uint32_t known = frames->addresses.count;
    const uint32_t number = numbering_add(&frames->addresses, key, sizeof key);
    if (number <= known)
        return &frames->found[number - 1];

    frames->found = memory_extend(frames->found, known, sizeof *frames->found);
    struct symbols *symbols = frames->symbols[key[0] - 1];
    struct source_place places[SYMBOLS_MOST_INLINED] = {0};
    const size_t count = symbols ? symbols_find(symbols, address, places) : 1;
    for (struct source_place *place = places; place < places + count; place++) {
        if (!place->function)
            place->function = text_format("%s+0x%" PRIx64, basename(module->path), address);
        const struct stack_frame frame = {FRAME_NATIVE, place->function, place->file, module->path,
                                          place->line};
        append(&frames->found[known], stacks_add_frame(frames->stacks, frame));
        free(place->function);
        free(place->file);
    }
    return &frames->found[known];
}

static const struct module_record *module_of(const struct records *records,
                                             const struct recorded_frame *frame)
{
    const struct definition *found =
        frame->line ? NULL : records_find(records, RECORD_MODULE, frame->file);
    return found ? (const void *)found->record : NULL;
}

/* The frame beyond the driver's is the runtime's function, even in a program that has it linked in
 * and has no symbols. */
static size_t count_tool_frames(const struct records *records, const struct stack_record *stack,
                                const struct call_record *call)
{
    size_t count = 0;
    for (const struct module_record *module;
         count < stack->count && (module = module_of(records, &stack->frames[count])) &&
         STARTS_WITH_ANY(basename(module->path), "libgpubench-recorder", "libcupti", "libcuda.so");)
        count++;
    return count + (call->flags & RECORDED_BY_RUNTIME && count < stack->count);
}

/* The interpreter's own frames say nothing that Python's do not. */
static void append_frames(struct frames *frames, const struct records *records,
                          const struct recorded_frame *frame, struct found_frames *list)
{
    const struct module_record *module = module_of(records, frame);
    if (frame->line) {
        const struct stack_frame python = {FRAME_PYTHON, records_text(records, frame->place),
                                           records_text(records, frame->file),
                                           .line = (uint32_t)frame->line};
        append(list, stacks_add_frame(frames->stacks, python));
    } else if (module && !STARTS_WITH_ANY(basename(module->path), "python3", "libpython")) {
        const struct found_frames *found = look_up(frames, module, frame->place);
        FOR_EACH (one, found->all, found->count)
            append(list, *one);
    }
}

uint32_t frames_stack(struct frames *frames, const struct records *records,
                      const struct stack_record *stack, const struct call_record *call)
{
    struct found_frames list = {0};
    for (size_t i = count_tool_frames(records, stack, call); i < stack->count; i++)
        append_frames(frames, records, &stack->frames[i], &list);
    uint32_t result = 0;
    for (size_t i = list.count; i-- > 0;) {
        const uint32_t aten =
            stacks_add_aten(frames->stacks, stacks_frame(frames->stacks, list.all[i]).function);
        result = stacks_push(frames->stacks, result, aten ? aten : list.all[i]);
    }
    free(list.all);
    return result;
}

void frames_free(struct frames *frames)
{
    FOR_EACH (symbols, frames->symbols, frames->files.count)
        symbols_close(*symbols);
    FOR_EACH (found, frames->found, frames->addresses.count)
        free(found->all);
    free(frames->symbols);
    free(frames->found);
    free(frames->replaced);
    numbering_free(&frames->files);
    numbering_free(&frames->addresses);
}
