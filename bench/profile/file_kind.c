#include "profile/file_kind.h"

#include "base/memory.h"
#include "base/text.h"
#include "result/result.h"

#include <string.h>
#include <sys/stat.h>

/* Before its events, the trace of a large job lists the ranks of every process group. What has
 * been searched stays in memory, hence the limit. */
enum file_kind file_kind_of_source(struct source *source)
{
    enum { LONGEST_MARK = 32, MOST_SEARCHED = 64 * MIB };
    if (source_peek(source) == EOF)
        return FILE_UNKNOWN;
    if (source->at[strspn(source->at, "\xEF\xBB\xBF \t\r\n")] != '{')
        return FILE_TRACE;
    size_t searched = 0;
    do {
        const char *text = source->at + searched - size_min(searched, LONGEST_MARK);
        if (strstr(text, "\"" RESULT_FORMAT "\""))
            return FILE_RESULT;
        if (strstr(text, "\"traceEvents\""))
            return FILE_TRACE;
        searched = (size_t)(source->end - source->at);
    } while (searched < MOST_SEARCHED && source_look_further(source));
    return FILE_UNKNOWN;
}

bool file_is_read_once(const char *path)
{
    struct stat status;
    return text_equal(path, "-") ||
           (stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode));
}

enum file_kind file_kind_of(const char *path)
{
    if (file_is_read_once(path))
        return FILE_UNKNOWN;
    struct source source;
    const bool opened = source_open(&source, path, &(struct error){0});
    const enum file_kind kind = opened ? file_kind_of_source(&source) : FILE_UNKNOWN;
    source_close(&source);
    return kind;
}
