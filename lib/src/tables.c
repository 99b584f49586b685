#include "tables.h"

#include <stdlib.h>

enum { LEAST_TABLES = 4, MOST_TABLES = 64, LEAST_ROOM = 2 * MOVES_AS_ARGUMENTS };

static const size_t usual_table_bytes = 512 * KIB;

static cudaError_t divide_allowance(struct tables *tables)
{
    const size_t bytes = tables->allowed_bytes;
    const size_t most = size_min(size_max(bytes / usual_table_bytes, LEAST_TABLES), MOST_TABLES);
    tables->all = calloc(most, sizeof *tables->all);
    if (!tables->all)
        return cudaErrorMemoryAllocation;
    tables->most = most;
    tables->capacity = bytes / most / LINE_BYTES * LINE_BYTES / sizeof(struct move);
    return cudaSuccess;
}

static cudaError_t add_table(struct tables *tables, struct table **added)
{
    struct table *table = &tables->all[tables->count];
    void *memory;
    TRY(cudaHostAlloc(&memory, tables->capacity * sizeof(struct move), cudaHostAllocMapped));
    const cudaError_t status = cudaEventCreateWithFlags(&table->event, cudaEventDisableTiming);
    if (status)
        return first_error(status, cudaFreeHost(memory));
    table->moves = memory;
    tables->count++;
    *added = table;
    return cudaSuccess;
}

/* Frees what the guard's event stood for, and what the earlier events of those tables did. An open
 * table has been added to since. */
// NOLINTNEXTLINE(misc-no-recursion): each level frees a table
static void rewind_guarded(struct tables *tables, const struct table *guard)
{
    for (struct table *table = tables->all; table < tables->all + tables->count; table++)
        if (table->guard == guard) {
            table->guard = NULL;
            table->used = table->open ? table->used : 0;
            rewind_guarded(tables, table);
        }
}

static struct table *with_room(struct tables *tables, unsigned long long stream, size_t room)
{
    for (struct table *table = tables->all; table < tables->all + tables->count; table++) {
        const bool is_free = !table->guard && !table->open;
        if (is_free || (table->stream == stream && tables->capacity - table->used >= room))
            return table;
    }
    return NULL;
}

/* Asks about tables in flight until one is free, and leaves `found` null if none is. */
static cudaError_t find_free(struct tables *tables, struct table **found)
{
    uint64_t asked = 0; /* a bit for each guard */
    for (struct table *table = tables->all; table < tables->all + tables->count; table++) {
        if (!table->guard || table->open || asked >> (table->guard - tables->all) & 1)
            continue;
        asked |= (uint64_t)1 << (table->guard - tables->all);
        const cudaError_t status = cudaEventQuery(table->guard->event);
        if (status == cudaErrorNotReady)
            continue;
        TRY(status);
        rewind_guarded(tables, table->guard);
        *found = table;
        break;
    }
    return cudaSuccess;
}

/* Leaves `oldest` null if the stream has no table. Another stream's work may be waiting for this.
 */
static cudaError_t await_oldest(struct tables *tables, cudaStream_t stream, unsigned long long id,
                                struct table **oldest)
{
    for (struct table *table = tables->all; table < tables->all + tables->count; table++)
        if (table->stream == id && (!*oldest || table->taken < (*oldest)->taken))
            *oldest = table;
    if (!*oldest)
        return cudaSuccess;
    TRY(gcp_tables_seal(tables, stream));
    TRY(cudaEventSynchronize((*oldest)->guard->event));
    rewind_guarded(tables, (*oldest)->guard);
    return cudaSuccess;
}

cudaError_t gcp_tables_take(struct tables *tables, cudaStream_t stream, size_t wanted,
                            struct table **table)
{
    if (!tables->all)
        TRY(divide_allowance(tables));
    unsigned long long id;
    TRY(cudaStreamGetId(stream, &id));

    *table = with_room(tables, id, size_min(size_max(wanted, LEAST_ROOM), tables->capacity));
    if (!*table)
        TRY(find_free(tables, table));
    if (!*table && tables->count < tables->most)
        TRY(add_table(tables, table));
    if (!*table)
        *table = with_room(tables, id, LEAST_ROOM);
    if (!*table)
        TRY(await_oldest(tables, stream, id, table));
    if (!*table)
        return cudaSuccess;

    (*table)->stream = id;
    (*table)->open = true;
    (*table)->taken = ++tables->takes;
    tables->latest_open = *table;
    return cudaSuccess;
}

cudaError_t gcp_tables_seal(struct tables *tables, cudaStream_t stream)
{
    struct table *guard = tables->latest_open;
    if (!guard)
        return cudaSuccess;
    tables->latest_open = NULL;
    tables->seals++;

    /* Whatever this event stood for was on the same stream, or has been freed. */
    const cudaError_t status = cudaEventRecord(guard->event, stream);
    if (status)
        cudaStreamSynchronize(stream);
    for (struct table *table = tables->all; table < tables->all + tables->count; table++)
        if (table->open) {
            table->open = false;
            table->guard = guard;
        }
    return status;
}

cudaError_t gcp_tables_free(struct tables *tables)
{
    cudaError_t status = cudaSuccess;
    for (size_t i = 0; i < tables->count; i++)
        status = first_error(status, cudaEventSynchronize(tables->all[i].event));
    for (size_t i = 0; i < tables->count; i++) {
        status = first_error(status, cudaEventDestroy(tables->all[i].event));
        status = first_error(status, cudaFreeHost(tables->all[i].moves));
    }
    free(tables->all);
    return status;
}
