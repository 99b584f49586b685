#include "trace/source.h"

#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

enum { BUFFER_BYTES = 1 << 16 };

bool source_reject_length(struct error *error)
{
    return error_set(error, "longer than the limit of %s",
                     units_bytes(SOURCE_MAX_RECORD_BYTES).text);
}

bool source_refill(struct source *source)
{
    if (*source->fault.text)
        return false;
    const int length = gzread(source->file, source->buffer, BUFFER_BYTES);
    source->buffer[length > 0 ? length : 0] = '\0';
    source->at = source->buffer;
    source->end = source->buffer + strlen(source->buffer);

    int code;
    gzerror(source->file, &code);
    if (code == Z_ERRNO)
        error_set(&source->fault, "cannot read: %s", strerror(errno));
    else if (code != Z_OK)
        error_set(&source->fault, "the gzip data is %s",
                  code == Z_BUF_ERROR ? "cut short" : "damaged");
    else if (source->end - source->at < length)
        error_set(&source->fault, "a NUL byte: this is UTF-16 or a binary file, not UTF-8 text");
    return source->at < source->end;
}

bool source_open(struct source *source, const char *path, struct error *error)
{
    *source = (struct source){.buffer = memory_new(BUFFER_BYTES + 1, 1), .line = 1};
    source->file = text_equal(path, "-") ? gzdopen(dup(STDIN_FILENO), "rb") : gzopen(path, "rb");
    if (!source->file)
        return error_set(error, "cannot read: %s", strerror(errno));
    source_refill(source);
    if (strncmp(source->at, "\xEF\xBB\xBF", 3) == 0)
        source->at += 3;
    return true;
}

void source_close(struct source *source)
{
    if (source->file)
        gzclose(source->file);
    free(source->buffer);
}
