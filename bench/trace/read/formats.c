#include "trace/read/formats.h"

#include "base/file.h"
#include "base/memory.h"

#include <string.h>

#define STARTS_WITH(source, text)                                                                  \
    ((size_t)((source)->end - (source)->at) >= sizeof(text) - 1 &&                                 \
     memcmp((source)->at, text, sizeof(text) - 1) == 0)

/* Protocols 2 and later, which are all that Python 3 writes by itself. */
static bool is_pickle(const struct source *source)
{
    return STARTS_WITH(source, "\x80") && source->at[1] >= 2 && source->at[1] <= 5;
}

/* A protocol buffer has no mark of its own. This one starts with field 1, a plane, whose name is
 * in field 2, after at most a length and an id. */
static bool is_xplane(const struct source *source)
{
    static const char *const planes[] = {"/host:", "/device:", "Task Environment"};
    const size_t head = size_min((size_t)(source->end - source->at), 48);
    FOR_EACH (plane, planes, COUNT_OF(planes)) {
        const char *name = memmem(source->at, head, *plane, strlen(*plane));
        if (name && name - source->at >= 4 && *source->at == 0x0A && name[-2] == 0x12)
            return true;
    }
    return false;
}

/* A notice above a table may start with a bracket too: "[1/8] ...". */
static bool starts_as_json(const char *text)
{
    static const char space[] = " \t\r\n";
    text += strspn(text, space);
    return *text == '{' || (*text == '[' && strchr("{]", text[1 + strspn(text + 1, space)]));
}

/* Picks the reader by the file's first bytes, or says what kind of file cannot be read. */
static bool read_by_content(struct trace *trace, struct source *source, struct error *error)
{
    if (STARTS_WITH(source, "SQLite format 3\0"))
        return database_read(trace, source, error);
    if (is_pickle(source))
        return snapshot_read(trace, source, error);
    if (STARTS_WITH(source, "NVIDIA Tegra Profiler Report"))
        return error_set(error, "a report of Nsight Systems (.nsys-rep), which only nsys "
                                "reads; " EXPORT_WITH_NSYS);
    if (is_xplane(source))
        return error_set(error, "a TensorFlow or JAX profile (xplane.pb), which cannot be "
                                "imported; " RECORD_WITH_NSYS);
    if (STARTS_WITH(source, "PK\3\4"))
        return error_set(error, "a zip archive; import the trace that it holds");

    source_expect_text(source);
    if (source_peek(source) == EOF)
        return error_set(error, "the file is empty");
    return (starts_as_json(source->at) ? pytorch_read : table_read)(trace, source, error);
}

bool trace_read_source(struct trace *trace, struct source *source, struct error *error)
{
    *trace = (struct trace){0};
    const bool read = read_by_content(trace, source, error);
    if (!source_check(source, error) || !read) {
        trace_free(trace);
        return error_locate(error, "%s", file_name(source->path));
    }
    trace_settle(trace);
    return true;
}

bool trace_read(struct trace *trace, const char *path, struct error *error)
{
    *trace = (struct trace){0};
    struct source source;
    const bool read = source_open(&source, path, error)
                          ? trace_read_source(trace, &source, error)
                          : error_locate(error, "%s", file_name(path));
    source_close(&source);
    return read;
}
