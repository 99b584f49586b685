#include "trace/import.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"

#include <math.h>
#include <search.h>
#include <stdlib.h>

/* A copy within the device is some fifty times faster than one that crosses the bus. */
static const struct {
    struct route route;
    const char *name;
    size_t budget_bytes;
} kinds[IMPORT_ROUTES] = {
    {{TRACE_PAGEABLE, TRACE_DEVICE}, "pageable-to-device", GIB},
    {{TRACE_PINNED, TRACE_DEVICE}, "pinned-to-device", GIB},
    {{TRACE_DEVICE, TRACE_PAGEABLE}, "device-to-pageable", GIB},
    {{TRACE_DEVICE, TRACE_PINNED}, "device-to-pinned", GIB},
    {{TRACE_DEVICE, TRACE_DEVICE}, "device-to-device", 8 * GIB},
};

static const char *const memory_names[] = {
    [TRACE_PAGEABLE] = "pageable", [TRACE_PINNED] = "pinned", [TRACE_DEVICE] = "device"};

static struct scope choose_scope(struct import *import, const struct trace *trace,
                                 const struct import_request *request)
{
    struct scope scope = {trace->copy_count ? trace->copies[0].time_us : INFINITY, request->from_us,
                          request->to_us, request->device,
                          request->host_pinned ? TRACE_PINNED : TRACE_PAGEABLE};
    if (trace->heap_count)
        scope.origin_us = fmin(scope.origin_us, trace->heap[0].time_us);
    if (trace->copy_count)
        import->last_us = trace->copies[trace->copy_count - 1].time_us - scope.origin_us;
    if (trace->heap_count)
        import->last_us =
            fmax(import->last_us, trace->heap[trace->heap_count - 1].time_us - scope.origin_us);

    bool seen[TRACE_MAX_DEVICES] = {0};
    size_t usable[TRACE_MAX_DEVICES] = {0};
    for (size_t i = 0; i < trace->copy_count; i++) {
        const struct trace_copy *copy = &trace->copies[i];
        seen[copy->device] = true;
        usable[copy->device] += !copy->omission && scope_spans(&scope, copy->time_us);
    }
    for (size_t i = 0; i < trace->heap_count; i++) {
        seen[trace->heap[i].device] = true;
        usable[trace->heap[i].device] += scope_spans(&scope, trace->heap[i].time_us);
    }
    for (size_t device = 0; device < TRACE_MAX_DEVICES; device++) {
        if (!seen[device])
            continue;
        if (request->device == IMPORT_BUSIEST_DEVICE &&
            (!import->devices || usable[device] > usable[scope.device]))
            scope.device = device;
        text_append(&import->devices, "%s%zu", import->devices ? ", " : "", device);
    }
    import->device = scope.device;
    return scope;
}

/* A list that has ended stays so, which makes it the start of what the application did. */
static enum omission list_add(struct import_list *list, int64_t entry)
{
    if (list->entry_count == IMPORT_MAX_ENTRIES)
        list->ended = OMIT_TOO_MANY;
    if (list->ended)
        return list->ended;
    list->entries = memory_extend(list->entries, list->entry_count, sizeof *list->entries);
    list->entries[list->entry_count++] = entry;
    list->pieces += entry > 0;
    return OMIT_NOTHING;
}

static enum omission take_copy(struct import *import, const struct scope *scope,
                               const struct trace_copy *copy)
{
    if (copy->omission)
        return copy->omission;
    size_t kind = 0;
    while (!scope_routes(scope, copy, kinds[kind].route))
        kind++;
    import->assumed_count += copy->from == TRACE_HOST || copy->to == TRACE_HOST;
    struct import_list *list = &import->lists[kind];
    const size_t bytes = copy->bytes;
    if (!list->ended && bytes > list->budget_bytes - list->bytes)
        list->ended = OMIT_OVER_BUDGET;
    const enum omission omission = list_add(list, (int64_t)bytes);
    list->bytes += omission ? 0 : bytes;
    return omission;
}

struct buffer {
    uint64_t address;
    int64_t number, bytes;
};

struct heap {
    struct import_list *replay;
    void *alive; /* a tree of buffers by address */
    size_t alive_bytes;
};

static int compare_addresses(const void *a, const void *b)
{
    const struct buffer *left = a, *right = b;
    return (left->address > right->address) - (left->address < right->address);
}

static enum omission free_buffer(struct heap *heap, uint64_t address)
{
    struct buffer **found = tfind(&(struct buffer){address}, &heap->alive, compare_addresses);
    if (!found)
        return OMIT_STRAY_FREE;
    struct buffer *buffer = *found;
    const enum omission omission = list_add(heap->replay, -buffer->number);
    heap->alive_bytes -= (size_t)buffer->bytes;
    tdelete(buffer, &heap->alive, compare_addresses);
    free(buffer);
    return omission;
}

static enum omission take_heap_event(struct heap *heap, const struct trace_heap_event *event)
{
    struct import_list *replay = heap->replay;
    if (replay->ended || event->bytes == 0)
        return replay->ended ? replay->ended : OMIT_ZERO_SIZE;
    /* An address that is handed out again has been freed, whether or not the profiler saw it. */
    const enum omission freed = free_buffer(heap, event->address);
    if (event->bytes < 0)
        return freed;
    if (list_add(replay, event->bytes))
        return replay->ended;

    struct buffer *buffer = memory_new(1, sizeof *buffer);
    *buffer = (struct buffer){event->address, (int64_t)replay->pieces, event->bytes};
    memory_require(tsearch(buffer, &heap->alive, compare_addresses));
    heap->alive_bytes += (size_t)event->bytes;
    replay->bytes = size_max(replay->bytes, heap->alive_bytes);
    return OMIT_NOTHING;
}

static void take_events(struct import *import, const struct trace *trace, const struct scope *scope)
{
    for (size_t i = 0; i < trace->copy_count; i++) {
        const struct trace_copy *copy = &trace->copies[i];
        const enum omission outside = scope_omits(scope, copy->time_us, copy->device);
        import->omitted[outside ? outside : take_copy(import, scope, copy)]++;
    }
    struct heap heap = {&import->lists[IMPORT_ROUTES]};
    for (size_t i = 0; i < trace->heap_count; i++) {
        const struct trace_heap_event *event = &trace->heap[i];
        const enum omission outside = scope_omits(scope, event->time_us, event->device);
        const enum omission ended = heap.replay->ended;
        import->omitted[outside ? outside : take_heap_event(&heap, event)]++;
        if (heap.replay->ended && !ended) /* it stands only for the trace up to here */
            heap.replay->span_us = event->time_us - scope->origin_us - scope->from_us;
    }
    tdestroy(heap.alive, free);
    import->never_freed = 2 * heap.replay->pieces - heap.replay->entry_count;
}

static void take_costs(struct import *import, const struct trace *trace, const struct scope *scope)
{
    struct backdrop backdrop = backdrop_of(trace, scope);
    import->span_us = fmax(backdrop.extent.to_us - backdrop.extent.from_us, 0);
    import->has_kernels = backdrop.kernels.count > 0;
    import->step_count = backdrop.step_count;
    import->step_us = spans_length(&backdrop.steps) / (double)size_max(backdrop.step_count, 1);
    for (size_t i = 0; i < IMPORT_ROUTES; i++)
        import->lists[i].cost = cost_of(&backdrop, kinds[i].route);
    for (size_t i = 0; i < IMPORT_LISTS; i++)
        if (import->lists[i].span_us == 0)
            import->lists[i].span_us = import->span_us;
    backdrop_free(&backdrop);
}

static bool reject_empty(const struct import *import, struct error *error)
{
    char *causes = NULL;
    for (enum omission omission = OMIT_NOTHING + 1; omission < OMISSION_KINDS; omission++) {
        if (!import->omitted[omission])
            continue;
        char *text = import_omission_text(import, omission);
        text_append(&causes, "%s%s", causes ? "; " : "left out ", text);
        free(text);
    }
    error_set(error, "nothing to import: %s",
              causes ? causes : "it has no copy or allocation on a GPU");
    free(causes);
    return false;
}

bool import_make(struct import *import, const char *path, const struct import_request *request,
                 struct error *error)
{
    struct trace trace;
    if (!trace_read(&trace, path, error))
        return false;
    *import = (struct import){
        text_copy(basename(file_name(path))), trace.format, .rounded_count = trace.rounded_count,
        .resolution_bytes = trace.resolution_bytes, .host_pinned = request->host_pinned};
    memcpy(import->omitted, trace.omitted, sizeof import->omitted);
    for (size_t i = 0; i < IMPORT_ROUTES; i++)
        import->lists[i] = (struct import_list){
            kinds[i].name, memory_names[kinds[i].route.from], memory_names[kinds[i].route.to],
            .budget_bytes = request->budget_bytes ? request->budget_bytes : kinds[i].budget_bytes};
    import->lists[IMPORT_ROUTES].name = "allocations";

    const struct scope scope = choose_scope(import, &trace, request);
    take_events(import, &trace, &scope);
    const bool found = import->omitted[OMIT_NOTHING] > 0;
    if (found)
        take_costs(import, &trace, &scope);
    trace_free(&trace);
    if (found)
        return true;
    reject_empty(import, error);
    import_free(import);
    return error_locate(error, "%s", file_name(path));
}

void import_free(struct import *import)
{
    for (size_t i = 0; i < IMPORT_LISTS; i++)
        free(import->lists[i].entries);
    free(import->file);
    free(import->devices);
}
