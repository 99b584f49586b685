#include "tables.h"

enum { LEAST_TABLES = 4, USUAL_TABLE_BYTES = 512 * KIB, LEAST_ROOM = 2 * MOVES_AS_ARGUMENTS };

static cudaError_t add_table(struct tables *tables, struct table **added)
{
    struct table *table = &tables->all[tables->count];
    void *memory;
    TRY(cudaHostAlloc(&memory, tables->capacity * sizeof(struct move), cudaHostAllocMapped));
    const cudaError_t status = ensure_event(&table->event, cudaEventDisableTiming);
    if (status)
        return first_error(status, cudaFreeHost(memory));
    table->moves = memory;
    tables->count++;
    *added = table;
    return cudaSuccess;
}

static struct table *with_room(struct tables *tables, unsigned long long stream, size_t room)
{
    for (struct table *table = tables->all; table < tables->all + tables->count; table++)
        if (table->stream == stream && tables->capacity - table->used >= room)
            return table;
    return NULL;
}

cudaError_t gcp_tables_take(struct tables *tables, cudaStream_t stream, size_t wanted,
                            struct table **table)
{
    const size_t most = size_clamp(tables->bytes / USUAL_TABLE_BYTES, LEAST_TABLES, MOST_TABLES);
    tables->capacity = size_round_down(tables->bytes / most, LINE_BYTES) / sizeof(struct move);
    unsigned long long id;
    TRY(cudaStreamGetId(stream, &id));
    *table = with_room(tables, id, size_clamp(wanted, LEAST_ROOM, tables->capacity));
    for (size_t i = 0; i < tables->count && !*table; i++) {
        bool is_free = false;
        if (!tables->all[i].open)
            TRY(has_ended(cudaEventQuery(tables->all[i].event), &is_free));
        if (is_free) {
            *table = &tables->all[i];
            (*table)->used = 0;
        }
    }
    if (!*table && tables->count < most)
        TRY(add_table(tables, table));
    if (!*table && !(*table = with_room(tables, id, LEAST_ROOM)))
        return gcp_tables_seal(tables, stream);
    (*table)->stream = id;
    (*table)->open = true;
    return cudaSuccess;
}

cudaError_t gcp_tables_seal(struct tables *tables, cudaStream_t stream)
{
    cudaError_t status = cudaSuccess;
    for (struct table *table = tables->all; table < tables->all + tables->count; table++) {
        if (table->open)
            status = first_error(status, cudaEventRecord(table->event, stream));
        table->open = false;
    }
    if (status)
        cudaStreamSynchronize(stream);
    return status;
}

cudaError_t gcp_tables_free(struct tables *tables)
{
    cudaError_t status = cudaSuccess;
    for (struct table *table = tables->all; table < tables->all + tables->count; table++) {
        status = first_error(status, cudaEventSynchronize(table->event));
        status = first_error(status, cudaEventDestroy(table->event));
        status = first_error(status, cudaFreeHost(table->moves));
    }
    return status;
}
