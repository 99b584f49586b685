#include "profile/records.h"

#include "base/memory.h"
#include "base/order.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define APPEND(array, count, ...)                                                                  \
    ((array) = memory_extend(array, count, sizeof *(array)), (array)[(count)++] = (__VA_ARGS__))
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

struct range_end {
    const struct range_record *record;
    uint32_t thread;
    size_t arrival;
};

struct reading {
    struct records *records;
    uint32_t log, thread;
    size_t first_pieces;
    struct range_end *ends;
    size_t end_count;
};

static bool ends_text(const char *text, const struct record_head *head)
{
    const char *end = (const char *)head + (size_t)head->words * 8;
    return text < end && memchr(text, '\0', (size_t)(end - text));
}

/* The recorder's chunks lay in the program's memory, where a stray write may have hit them. */
static bool is_whole(const struct record_head *head)
{
    const size_t bytes = (size_t)head->words * 8;
    const struct stack_record *stack = (const void *)head;
    const struct pieces_record *pieces = (const void *)head;
    const struct call_record *call = (const void *)head;
    switch (head->type) {
    case RECORD_THREAD:
        return true;
    case RECORD_TEXT:
        return ends_text(((const struct text_record *)head)->text, head);
    case RECORD_MODULE:
        return ends_text(((const struct module_record *)head)->path, head);
    case RECORD_STACK:
        return bytes == sizeof *stack + stack->count * sizeof *stack->frames;
    case RECORD_PIECES:
        return bytes == sizeof *pieces + pieces->count * sizeof *pieces->pieces;
    case RECORD_CALL:
        return bytes == sizeof *call + (call->flags & RECORDED_SHAPE ? sizeof *call->shape : 0) &&
               call->kind <= RECORDED_LAUNCH && call->to_memory <= MEMORY_ARRAY &&
               call->from_memory <= MEMORY_ARRAY;
    case RECORD_WORK:
        return bytes == sizeof(struct work_record) &&
               ((const struct work_record *)head)->to_memory <= MEMORY_ARRAY &&
               ((const struct work_record *)head)->from_memory <= MEMORY_ARRAY;
    default:
        return head->type == RECORD_RANGE && bytes == sizeof(struct range_record);
    }
}

static void take_call(struct reading *reading, const struct call_record *call)
{
    struct records *records = reading->records;
    APPEND(records->calls, records->call_count,
           (struct recorded_call){call, reading->thread, (uint32_t)reading->first_pieces});
    if (call->flags & RECORDED_BATCH)
        APPEND(records->pieces, records->pieces_count, NULL);
    reading->first_pieces = records->pieces_count;
}

static void take(struct reading *reading, const struct record_head *head)
{
    struct records *records = reading->records;
    const void *record = head;
    if (head->type == RECORD_THREAD) {
        reading->thread = ((const struct thread_record *)record)->thread;
    } else if (head->type == RECORD_CALL) {
        take_call(reading, record);
    } else if (head->type == RECORD_PIECES) {
        APPEND(records->pieces, records->pieces_count, record);
    } else if (head->type == RECORD_WORK) {
        APPEND(records->work, records->work_count, record);
    } else if (head->type == RECORD_RANGE) {
        const struct range_end end = {record, reading->thread, reading->end_count};
        APPEND(reading->ends, reading->end_count, end);
    } else {
        _Static_assert(offsetof(struct text_record, id) == offsetof(struct stack_record, id) &&
                           offsetof(struct text_record, id) == offsetof(struct module_record, id),
                       "every definition starts alike");
        APPEND(records->definitions, records->definition_count,
               (struct definition){((const struct text_record *)record)->id, head});
    }
}

static void read_chunk(struct reading *reading, const struct chunk_head *chunk)
{
    if (chunk->log != reading->log)
        reading->first_pieces = reading->records->pieces_count;
    reading->log = chunk->log;
    reading->records->process = chunk->process;
    const char *end = (const char *)chunk + CHUNK_BYTES;
    for (const char *at = (const char *)(chunk + 1); at < end;) {
        const struct record_head *head = (const void *)at;
        at += (size_t)head->words * 8;
        if (!head->words || at > end || !is_whole(head))
            return;
        take(reading, head);
    }
}

static int by_log(const void *a, const void *b)
{
    const struct chunk_head *x = *(const struct chunk_head *const *)a;
    const struct chunk_head *y = *(const struct chunk_head *const *)b;
    return x->log != y->log ? COMPARE(x->log, y->log) : COMPARE(x, y);
}

static int by_id(const void *a, const void *b)
{
    const struct definition *x = a, *y = b;
    return x->id != y->id ? COMPARE(x->id, y->id) : COMPARE(x->record->type, y->record->type);
}

/* An allocation may return what another thread freed while it was under way. */
static uint64_t moment_of(const struct recorded_call *call)
{
    return call->record->kind == RECORDED_ALLOCATE ? call->record->end_ns : call->record->start_ns;
}

static int by_moment(const void *a, const void *b)
{
    const struct recorded_call *x = a, *y = b;
    return moment_of(x) != moment_of(y) ? COMPARE(moment_of(x), moment_of(y))
                                        : COMPARE(x->record->correlation, y->record->correlation);
}

static int by_correlation_and_start(const void *a, const void *b)
{
    const struct work_record *x = *(const struct work_record *const *)a;
    const struct work_record *y = *(const struct work_record *const *)b;
    return x->correlation != y->correlation ? COMPARE(x->correlation, y->correlation)
                                            : COMPARE(x->start_ns, y->start_ns);
}

/* Ends that can belong together: those of one id, or those of one thread's stack of ranges. */
static int by_owner(const struct range_end *x, const struct range_end *y)
{
    if (x->record->id || y->record->id)
        return COMPARE(x->record->id, y->record->id);
    return x->thread != y->thread ? COMPARE(x->thread, y->thread)
                                  : COMPARE(x->record->domain, y->record->domain);
}

static int by_owner_and_time(const void *a, const void *b)
{
    const struct range_end *x = a, *y = b;
    if (by_owner(x, y))
        return by_owner(x, y);
    return x->record->time_ns != y->record->time_ns
               ? COMPARE(x->record->time_ns, y->record->time_ns)
               : COMPARE(x->arrival, y->arrival);
}

/* The start of the list, which has been read, holds the stack of open ranges. */
static void pair_ranges(struct records *records, struct range_end *ends, size_t count)
{
    order_sort(ends, count, sizeof *ends, by_owner_and_time);
    size_t depth = 0;
    for (size_t i = 0; i < count; i++) {
        const struct range_end end = ends[i];
        if (depth && by_owner(&ends[0], &end))
            depth = 0;
        if (end.record->begins) {
            ends[depth++] = end;
        } else if (depth) {
            const struct range_end *start = &ends[--depth];
            APPEND(records->ranges, records->range_count,
                   (struct recorded_range){records_text(records, start->record->name),
                                           start->record->time_ns, end.record->time_ns,
                                           start->thread});
        }
    }
}

static void read_chunks(struct records *records)
{
    const size_t count = records->file_bytes / CHUNK_BYTES;
    const struct chunk_head **chunks = memory_new(count, sizeof *chunks);
    for (size_t i = 0; i < count; i++)
        chunks[i] = (const void *)((char *)records->file + i * CHUNK_BYTES);
    order_sort(chunks, count, sizeof *chunks, by_log);

    struct reading reading = {.records = records};
    for (size_t i = 0; i < count; i++)
        if (chunks[i]->log)
            read_chunk(&reading, chunks[i]);
    free(chunks);

    order_sort(records->definitions, records->definition_count, sizeof *records->definitions,
               by_id);
    order_sort(records->calls, records->call_count, sizeof *records->calls, by_moment);
    order_sort(records->work, records->work_count, sizeof *records->work, by_correlation_and_start);
    pair_ranges(records, reading.ends, reading.end_count);
    free(reading.ends);
}

bool records_open(struct records *records, const char *path, struct error *error)
{
    *records = (struct records){0};
    const int file = open(path, O_RDONLY);
    struct stat status;
    void *mapped = MAP_FAILED;
    if (file >= 0 && fstat(file, &status) == 0)
        mapped = status.st_size ? mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_SHARED, file, 0)
                                : NULL;
    if (mapped == MAP_FAILED) {
        error_set(error, "%s: cannot read: %s", path, strerror(errno));
    } else if (mapped) {
        records->file = mapped;
        records->file_bytes = (size_t)status.st_size;
        read_chunks(records);
    }
    if (file >= 0)
        close(file);
    return mapped != MAP_FAILED;
}

void records_close(struct records *records)
{
    if (records->file)
        munmap(records->file, records->file_bytes);
    free(records->definitions);
    free(records->calls);
    free(records->pieces);
    free(records->work);
    free(records->ranges);
    *records = (struct records){0};
}

const struct definition *records_find(const struct records *records, enum record_type type,
                                      uint64_t id)
{
    const struct definition wanted = {id, &(struct record_head){.type = (uint16_t)type}};
    return records->definition_count ? bsearch(&wanted, records->definitions,
                                               records->definition_count, sizeof wanted, by_id)
                                     : NULL;
}

const char *records_text(const struct records *records, uint64_t id)
{
    const struct definition *found = records_find(records, RECORD_TEXT, id);
    return found ? ((const struct text_record *)found->record)->text : "";
}

const struct work_record *records_work_of(const struct records *records, uint32_t correlation)
{
    size_t low = 0, high = records->work_count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (records->work[middle]->correlation < correlation)
            low = middle + 1;
        else
            high = middle;
    }
    return low < records->work_count && records->work[low]->correlation == correlation
               ? records->work[low]
               : NULL;
}
