#include "profile/file_kind.h"

#include "result/result.h"
#include "trace/read/source.h"

#include <string.h>
#include <sys/stat.h>

static bool holds(const struct source *source, const char *text)
{
    return memmem(source->at, (size_t)(source->end - source->at), text, strlen(text));
}

enum file_kind file_kind_of(const char *path)
{
    struct stat status;
    if (strcmp(path, "-") == 0 || stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return FILE_UNKNOWN;
    struct source source;
    struct error unused;
    enum file_kind kind = FILE_UNKNOWN;
    if (source_open(&source, path, &unused) && source_peek(&source) != EOF) {
        const bool is_object = source.at[strspn(source.at, "\xEF\xBB\xBF \t\r\n")] == '{';
        /* Before its events, the trace of a large job lists the ranks of every process group. */
        do {
            kind = !is_object || holds(&source, "\"traceEvents\"") ? FILE_TRACE : FILE_UNKNOWN;
            kind = holds(&source, "\"" RESULT_FORMAT "\"") ? FILE_RESULT : kind;
            source.at = source.end;
        } while (kind == FILE_UNKNOWN && source_peek(&source) != EOF);
    }
    source_close(&source);
    return kind;
}
