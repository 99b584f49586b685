/* The SQLite export of Nsight Systems, and nvprof's own file, which has much the same tables. A
 * table is absent if nothing of its kind happened. Times are in nanoseconds. */
#include "trace/read/formats.h"

#include "base/memory.h"
#include "base/order.h"
#include "base/text.h"
#include "trace/read/sqlite.h"

#include <math.h>
#include <stdlib.h>

#define ACTIVITY(kind) "CUPTI_ACTIVITY_KIND_" kind

/* What other tables know of a call. */
struct block {
    uint64_t correlation; /* first, as the key */
    uint64_t address, bytes;
    double device;
};

struct reader {
    struct trace *trace;
    struct database database;
    bool nvprof;
    struct numbering chain_ids;
    uint32_t *chains;     /* stacks, by the number of an id */
    struct block *blocks; /* in the order of their correlations */
    size_t block_count;
};

/* Every query starts with these columns. */
enum { START, END, OWN_COLUMNS };

static double number_at(sqlite3_stmt *row, int column)
{
    const int type = sqlite3_column_type(row, column);
    return type == SQLITE_INTEGER || type == SQLITE_FLOAT ? sqlite3_column_double(row, column)
                                                          : NAN;
}

static const char *text_at(sqlite3_stmt *row, int column)
{
    const unsigned char *text = sqlite3_column_text(row, column);
    return text ? (const char *)text : "";
}

static struct timing timing_of(sqlite3_stmt *row)
{
    const double start_ns = number_at(row, START);
    return (struct timing){start_ns / 1e3, (number_at(row, END) - start_ns) / 1e3};
}

/* Each process counts its own calls. Its id is in bits 24 to 47 of the column after the count. */
static uint64_t correlation_at(sqlite3_stmt *row, int column)
{
    const uint64_t count = (uint32_t)sqlite3_column_int64(row, column);
    const uint64_t process = (uint64_t)sqlite3_column_int64(row, column + 1) >> 24 & 0xFFFFFF;
    return count ? process << 32 | count : 0;
}

static const char *word_at(const char *const *words, size_t count, double index)
{
    return index >= 0 && index < (double)count ? words[(size_t)index] : "";
}

/* A record of batched copies is taken as one piece. */
static bool read_copy(void *context, sqlite3_stmt *row, struct error *error)
{
    enum { BYTES = OWN_COLUMNS, KIND, SOURCE, DESTINATION, DEVICE, CORRELATION };
    static const char *const kinds[] = {"",     "HtoD",     "DtoH",     "HtoA",    "AtoH",
                                        "AtoA", "AtoD",     "DtoA",     "DtoD",    "HtoH",
                                        "PtoP", "UVM HtoD", "UVM DtoH", "UVM DtoD"};
    static const char *const memories[] = {"Pageable", "Pinned",        "Device",        "Array",
                                           "Managed",  "Device Static", "Managed Static"};
    const struct reader *r = context;
    const double first_memory = r->nvprof ? 1 : 0;
    struct copy_report report = {
        .timing = timing_of(row),
        .bytes = number_at(row, BYTES),
        .device = number_at(row, DEVICE),
        .name = word_at(kinds, COUNT_OF(kinds), number_at(row, KIND)),
        .from = word_at(memories, COUNT_OF(memories), number_at(row, SOURCE) - first_memory),
        .to = word_at(memories, COUNT_OF(memories), number_at(row, DESTINATION) - first_memory),
        .correlation = correlation_at(row, CORRELATION),
    };
    if (!*report.name || strchr(report.name, 'A'))
        report.from = "Array"; /* or unknown, whatever its sides claim */
    return trace_add_copy(r->trace, &report, error);
}

static bool read_kernel(void *trace, sqlite3_stmt *row, struct error *error)
{
    (void)error;
    trace_add_kernel(trace, timing_of(row), number_at(row, OWN_COLUMNS),
                     correlation_at(row, OWN_COLUMNS + 1));
    return true;
}

static uint32_t thread_at(struct trace *trace, sqlite3_stmt *row, int column)
{
    const uint64_t id = (uint64_t)sqlite3_column_int64(row, column);
    return trace_add_thread(trace, id >> 24 & 0xFFFFFF, id & 0xFFFFFF);
}

/* A chain's rows come outermost first. A frame that nsys could not resolve is named by its address.
 */
static bool read_frame(void *context, sqlite3_stmt *row, struct error *error)
{
    enum { ID, SYMBOL, MODULE };
    (void)error;
    struct reader *r = context;
    const int64_t id = sqlite3_column_int64(row, ID);
    uint32_t *stack = NUMBERING_ITEM(&r->chain_ids, r->chains, id);
    const char *symbol = text_at(row, SYMBOL), *module = text_at(row, MODULE);
    if (!*symbol || *symbol == '[' || text_after(symbol, "0x"))
        return true;
    const struct stack_frame frame = text_ends_with(module, ".py")
                                         ? (struct stack_frame){FRAME_PYTHON, symbol, module}
                                         : (struct stack_frame){FRAME_NATIVE, symbol, NULL, module};
    struct stacks *stacks = &r->trace->stacks;
    *stack = stacks_push(stacks, *stack, stacks_add_frame(stacks, frame));
    return true;
}

static bool read_block(void *context, sqlite3_stmt *row, struct error *error)
{
    enum { ADDRESS, BYTES, DEVICE, CORRELATION };
    (void)error;
    struct reader *r = context;
    r->blocks = memory_extend(r->blocks, r->block_count, sizeof *r->blocks);
    r->blocks[r->block_count++] = (struct block){
        correlation_at(row, CORRELATION), (uint64_t)sqlite3_column_int64(row, ADDRESS),
        (uint64_t)sqlite3_column_int64(row, BYTES), number_at(row, DEVICE)};
    return true;
}

static bool read_call(void *context, sqlite3_stmt *row, struct error *error)
{
    enum { NAME = OWN_COLUMNS, CORRELATION, PROCESS, THREAD, CHAIN };
    (void)error;
    const struct reader *r = context;
    struct call_report report = {timing_of(row), text_at(row, NAME),
                                 correlation_at(row, CORRELATION),
                                 thread_at(r->trace, row, THREAD)};
    const int64_t id = sqlite3_column_int64(row, CHAIN);
    const uint32_t chain =
        isnan(number_at(row, CHAIN)) ? 0 : numbering_find(&r->chain_ids, &id, sizeof id);
    report.stack = chain ? r->chains[chain - 1] : 0;
    const struct block *block = report.correlation && r->block_count
                                    ? bsearch(&(struct block){report.correlation}, r->blocks,
                                              r->block_count, sizeof *block, order_uint64s)
                                    : NULL;
    if (block) {
        report.address = block->address;
        report.bytes = block->bytes;
        report.has_device = block->device >= 0 && block->device < TRACE_MAX_DEVICES;
        report.device = report.has_device ? (uint32_t)block->device : 0;
    }
    trace_add_call(r->trace, &report);
    return true;
}

/* PyTorch's emit_nvtx marks each operator, as "aten::item, seq = 7". */
static bool read_range(void *trace, sqlite3_stmt *row, struct error *error)
{
    (void)error;
    const char *name = text_at(row, OWN_COLUMNS);
    const bool is_operator = text_after(name, "aten::");
    char *shown = text_format("%.*s", (int)strcspn(name, is_operator ? "," : ""), name);
    if (*shown)
        trace_add_range(trace,
                        (struct stack_frame){is_operator ? FRAME_OPERATOR : FRAME_RANGE, shown},
                        timing_of(row), thread_at(trace, row, OWN_COLUMNS + 1));
    free(shown);
    return true;
}

/* For a query: the column, or what stands in for it where this version has none. */
static const char *column_or(const struct reader *r, const char *table, const char *column,
                             const char *otherwise)
{
    return database_has(&r->database, table, column) ? column : otherwise;
}

/* The first of the columns that the table lacks, or null. */
static const char *lacks(const struct reader *r, const char *table, const char *const *columns)
{
    while (*columns && database_has(&r->database, table, *columns))
        columns++;
    return *columns;
}
#define LACKS(r, table, ...) lacks(r, table, (const char *const[]){__VA_ARGS__, NULL})

/* Calls and their work are matched by process only if both sides give one. */
static const char *process_column(const struct reader *r, const char *table, const char *column)
{
    static const char *const tables[] = {ACTIVITY("MEMCPY"), ACTIVITY("KERNEL")};
    bool known = database_has(&r->database, ACTIVITY("RUNTIME"), "globalTid");
    FOR_EACH (other, tables, COUNT_OF(tables))
        known &= !database_has(&r->database, *other, NULL) ||
                 database_has(&r->database, *other, "globalPid");
    return known ? column_or(r, table, column, "0") : "0";
}

static bool read_copies(struct reader *r, struct error *error)
{
    static const char table[] = ACTIVITY("MEMCPY");
    if (!database_has(&r->database, table, NULL))
        return true;
    const char *missing = LACKS(r, table, "start", "bytes", "copyKind");
    if (missing)
        return error_set(error, "%s has no column \"%s\"", table, missing);
    return database_each(&r->database, read_copy, r, error,
                         "SELECT start, %s, bytes, copyKind, %s, %s, %s, %s, %s FROM %s",
                         column_or(r, table, "end", "NULL"), column_or(r, table, "srcKind", "NULL"),
                         column_or(r, table, "dstKind", "NULL"),
                         column_or(r, table, "deviceId", "0"),
                         column_or(r, table, "correlationId", "0"),
                         process_column(r, table, "globalPid"), table) ||
           error_locate(error, "%s", table);
}

/* A graph's kernels are one row, unless nsys was told to trace its nodes. */
static bool read_kernels(struct reader *r, struct error *error)
{
    static const char *const tables[] = {ACTIVITY("KERNEL"), ACTIVITY("CONCURRENT_KERNEL"),
                                         ACTIVITY("GRAPH_TRACE"), ACTIVITY("MEMSET")};
    FOR_EACH (table, tables, COUNT_OF(tables))
        if (!LACKS(r, *table, "start", "end") &&
            !database_each(
                &r->database, read_kernel, r->trace, error, "SELECT start, end, %s, %s, %s FROM %s",
                column_or(r, *table, "deviceId", "0"), column_or(r, *table, "correlationId", "0"),
                process_column(r, *table, "globalPid"), *table))
            return error_locate(error, "%s", *table);
    return true;
}

static bool read_frames(struct reader *r, struct error *error)
{
    static const char table[] = "CUDA_CALLCHAINS";
    return LACKS(r, table, "id", "symbol", "module", "stackDepth") ||
           LACKS(r, "StringIds", "id", "value") ||
           database_each(&r->database, read_frame, r, error,
                         "SELECT frames.id, symbols.value, modules.value FROM %s AS frames "
                         "LEFT JOIN StringIds AS symbols ON symbols.id = symbol "
                         "LEFT JOIN StringIds AS modules ON modules.id = module "
                         "ORDER BY frames.id, stackDepth DESC",
                         table) ||
           error_locate(error, "%s", table);
}

static bool read_blocks(struct reader *r, struct error *error)
{
    static const char table[] = "CUDA_GPU_MEMORY_USAGE_EVENTS";
    return LACKS(r, table, "address", "bytes", "correlationId") ||
           database_each(&r->database, read_block, r, error,
                         "SELECT address, bytes, %s, correlationId, %s FROM %s",
                         column_or(r, table, "deviceId", "NULL"),
                         process_column(r, table, "globalPid"), table) ||
           error_locate(error, "%s", table);
}

static bool read_calls(struct reader *r, struct error *error)
{
    static const char table[] = ACTIVITY("RUNTIME");
    if (r->block_count)
        qsort(r->blocks, r->block_count, sizeof *r->blocks, order_uint64s);
    return LACKS(r, table, "start", "end", "nameId") || LACKS(r, "StringIds", "id", "value") ||
           database_each(&r->database, read_call, r, error,
                         "SELECT start, end, StringIds.value, %s, %s, %s, %s FROM %s "
                         "CROSS JOIN StringIds ON StringIds.id = nameId",
                         column_or(r, table, "correlationId", "0"),
                         process_column(r, table, "globalTid"),
                         column_or(r, table, "globalTid", "0"),
                         column_or(r, table, "callchainId", "NULL"), table) ||
           error_locate(error, "%s", table);
}

/* A range's name is in its row, or registered among the strings. */
static bool read_ranges(struct reader *r, struct error *error)
{
    static const char table[] = "NVTX_EVENTS";
    const bool registered = !LACKS(r, table, "textId") && !LACKS(r, "StringIds", "id", "value");
    return LACKS(r, table, "start", "end", "text") ||
           database_each(&r->database, read_range, r->trace, error,
                         "SELECT start, end, %s, %s FROM %s %s WHERE end IS NOT NULL",
                         registered ? "coalesce(text, StringIds.value)" : "text",
                         column_or(r, table, "globalTid", "0"), table,
                         registered ? "LEFT JOIN StringIds ON StringIds.id = textId" : "") ||
           error_locate(error, "%s", table);
}

static bool recognise(struct reader *r, struct error *error)
{
    const struct database *database = &r->database;
    r->nvprof = database_has(database, "StringTable", NULL);
    r->trace->source = SOURCE_DATABASE;
    r->trace->format = r->nvprof ? "nvprof database" : "Nsight Systems export";
    return database_has(database, ACTIVITY("MEMCPY"), NULL) ||
           database_has(database, "StringIds", NULL) ||
           error_set(error, "a SQLite database, but not an Nsight Systems export");
}

bool database_read(struct trace *trace, struct source *source, struct error *error)
{
    struct reader r = {trace};
    const bool read = database_open(&r.database, source, error) && recognise(&r, error) &&
                      read_copies(&r, error) && read_kernels(&r, error) && read_frames(&r, error) &&
                      read_blocks(&r, error) && read_calls(&r, error) && read_ranges(&r, error);
    database_close(&r.database);
    numbering_free(&r.chain_ids);

    free(r.chains);
    free(r.blocks);
    return read;
}
