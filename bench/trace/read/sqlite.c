#include "trace/read/sqlite.h"

#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* A row takes some tens of bytes, and about as many instructions to read. Pages that point to one
 * another can make a small file seem endless. */
enum { INSTRUCTIONS_A_STEP = 1000, INSTRUCTIONS_A_BYTE = 8 };

enum { READ_ONLY = SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX };

/* Two bytes of the header, which are 1 unless the database keeps a write-ahead log. */
enum { LOG_MARK_OFFSET = 18 };

static int take_step(void *context)
{
    struct database *database = context;
    database->steps_left -= database->steps_left > 0;
    return database->steps_left == 0;
}

/* The size that the header gives: the bytes of a page, times the pages. */
static size_t promised_bytes(const struct source *source)
{
    if (source->end - source->at < 32)
        return 512;
    const unsigned char *header = (const unsigned char *)source->at;
    size_t pages = 0;
    for (size_t i = 28; i < 32; i++)
        pages = pages << 8 | header[i];
    return pages * (header[17] == 1 ? 65536 : (size_t)header[16] << 8);
}

static bool reject(const struct database *database, struct error *error)
{
    const int code = sqlite3_errcode(database->handle);
    if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB || code == SQLITE_INTERRUPT)
        return error_set(error, "the database is damaged");
    return error_set(error, "cannot read the database: %s", sqlite3_errmsg(database->handle));
}

/* Even to read, SQLite makes files beside a database that keeps a write-ahead log, and fails in a
 * folder where it cannot. It need not if there is no log, but only a URI can tell it so. */
static bool open_untouched(const char *path, sqlite3 **handle)
{
    char *log = text_format("%s-wal", path), *uri = text_copy("file:");
    for (const char *byte = path; *byte; byte++)
        text_append(&uri, "%%%02X", (unsigned char)*byte);
    text_append(&uri, "?immutable=%d", access(log, F_OK) != 0);
    const int status = sqlite3_open_v2(uri, handle, READ_ONLY | SQLITE_OPEN_URI, NULL);
    free(uri);
    free(log);
    return status == SQLITE_OK;
}

/* For a database that has been opened, but not yet read. */
static bool start_reading(struct database *database, size_t bytes, size_t promised,
                          struct error *error)
{
    if (bytes < promised)
        return error_set(error, "the database is cut short: it has %s of its %s bytes",
                         units_count((double)bytes).text, units_count((double)promised).text);
    sqlite3 *handle = database->handle;
    sqlite3_db_config(handle, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    sqlite3_db_config(handle, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    sqlite3_db_config(handle, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
    sqlite3_drop_modules(handle, NULL);
    sqlite3_limit(handle, SQLITE_LIMIT_LENGTH, 16 * SOURCE_MAX_RECORD_BYTES);
    database->steps_left = 100 + bytes * INSTRUCTIONS_A_BYTE / INSTRUCTIONS_A_STEP;
    sqlite3_progress_handler(handle, INSTRUCTIONS_A_STEP, take_step, database);
    return sqlite3_exec(handle, "PRAGMA cell_size_check = ON; SELECT 1 FROM sqlite_master", NULL,
                        NULL, NULL) == SQLITE_OK ||
           reject(database, error);
}

/* SQLite reads only files. This one loses its name while it is still empty, so that nothing is left
 * however the program ends. So it cannot have a log beside it either. */
static bool open_copy(struct database *database, struct source *source, size_t promised,
                      struct error *error)
{
    const char *folder = getenv("TMPDIR");
    char *path = text_format("%s/gpubench-XXXXXX", folder && *folder ? folder : P_tmpdir);
    const int descriptor = mkstemp(path);
    const bool opened =
        descriptor >= 0 && sqlite3_open_v2(path, &database->handle, READ_ONLY, NULL) == SQLITE_OK;
    if (descriptor >= 0)
        unlink(path);
    FILE *stream = descriptor < 0 ? NULL : fdopen(descriptor, "wb");
    bool written = stream != NULL;
    size_t bytes = 0;
    for (; written && source_peek(source) != EOF; source->at = source->end) {
        written = fwrite(source->at, (size_t)(source->end - source->at), 1, stream) == 1;
        bytes += (size_t)(source->end - source->at);
    }
    written =
        written && fseek(stream, LOG_MARK_OFFSET, SEEK_SET) == 0 && fputs("\1\1", stream) >= 0;
    written = (stream && fclose(stream) == 0 && written) ||
              error_set(error, "cannot unpack it to %s: %s", path, strerror(errno));
    free(path);
    return written &&
           (opened ? start_reading(database, bytes, promised, error) : reject(database, error));
}

bool database_open(struct database *database, struct source *source, struct error *error)
{
    *database = (struct database){0};
    const size_t promised = promised_bytes(source);
    /* A whole path, since SQLite gives some names a meaning: "file:...", ":memory:". */
    char *path = text_equal(source->path, "-") ? NULL : realpath(source->path, NULL);
    struct stat status;
    const bool in_place =
        path && gzdirect(source->file) && stat(path, &status) == 0 && S_ISREG(status.st_mode);
    const bool opened = !in_place ? open_copy(database, source, promised, error)
                        : open_untouched(path, &database->handle)
                            ? start_reading(database, (size_t)status.st_size, promised, error)
                            : reject(database, error);
    free(path);
    return opened;
}

void database_close(struct database *database)
{
    sqlite3_close(database->handle);
}

bool database_has(const struct database *database, const char *table, const char *column)
{
    return sqlite3_table_column_metadata(database->handle, "main", table, column, NULL, NULL, NULL,
                                         NULL, NULL) == SQLITE_OK;
}

bool database_each(const struct database *database, row_reader *read, void *reader,
                   struct error *error, const char *query_format, ...)
{
    va_list arguments;
    va_start(arguments, query_format);
    char *query = text_format_list(query_format, arguments);
    va_end(arguments);

    sqlite3_stmt *row;
    int status = sqlite3_prepare_v2(database->handle, query, -1, &row, NULL);
    size_t count = 0;
    if (status == SQLITE_OK)
        while ((status = sqlite3_step(row)) == SQLITE_ROW && read(reader, row, error))
            count++;
    if (status == SQLITE_ROW)
        error_locate(error, "row %zu", count + 1);
    else if (status != SQLITE_DONE)
        reject(database, error);
    sqlite3_finalize(row);
    free(query);
    return status == SQLITE_DONE;
}
