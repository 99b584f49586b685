#include "trace/read/source.h"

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

static void end_text_at_nul(struct source *source)
{
    const char *nul = source->at + strlen(source->at);
    if (nul < source->end && !*source->fault.text)
        error_set(&source->fault, "a NUL byte: this is UTF-16 or a binary file, not UTF-8 text");
    source->end = nul;
}

/* Reads to that place in the buffer. */
static bool read_to(struct source *source, size_t offset)
{
    if (*source->fault.text)
        return false;
    const int length = gzread(source->file, source->buffer + offset, BUFFER_BYTES);
    char *end = source->buffer + offset + (length > 0 ? length : 0);
    *end = '\0';
    source->at = source->buffer;
    source->end = end;

    int code;
    gzerror(source->file, &code);
    if (code == Z_ERRNO)
        error_set(&source->fault, "cannot read: %s", strerror(errno));
    else if (code != Z_OK)
        error_set(&source->fault, "the gzip data is %s",
                  code == Z_BUF_ERROR ? "cut short" : "damaged");
    if (source->line)
        end_text_at_nul(source);
    return source->at + offset < source->end;
}

bool source_refill(struct source *source)
{
    return read_to(source, 0);
}

bool source_look_further(struct source *source)
{
    const size_t held = (size_t)(source->end - source->buffer);
    source->at = source->buffer = memory_require(realloc(source->buffer, held + BUFFER_BYTES + 1));
    source->end = source->at + held;
    return read_to(source, held);
}

char *source_take_all(struct source *source, size_t limit_bytes, size_t *length,
                      struct error *error)
{
    do
        *length = (size_t)(source->end - source->at);
    while (*length <= limit_bytes && source_look_further(source));
    if (*length > limit_bytes)
        error_set(&source->fault, "larger than the limit of %s",
                  units_bytes((double)limit_bytes).text);
    if (*source->fault.text) {
        *error = source->fault;
        return NULL;
    }
    char *bytes = source->buffer;
    source->buffer = NULL;
    return bytes;
}

bool source_open(struct source *source, const char *path, struct error *error)
{
    *source = (struct source){.path = path, .buffer = memory_new(BUFFER_BYTES + 1, 1)};
    source->file = text_equal(path, "-") ? gzdopen(dup(STDIN_FILENO), "rb") : gzopen(path, "rb");
    if (!source->file)
        return error_set(error, "cannot read: %s", strerror(errno));
    source_refill(source);
    return true;
}

void source_expect_text(struct source *source)
{
    source->line = 1;
    end_text_at_nul(source);
    if (strncmp(source->at, "\xEF\xBB\xBF", 3) == 0)
        source->at += 3;
}

bool source_check(struct source *source, struct error *error)
{
    if (!*source->fault.text || source_peek(source) != EOF)
        return true;
    *error = source->fault;
    return source->line ? error_locate(error, "line %zu", source->line) : false;
}

bool source_take(struct source *source, void *bytes, size_t count)
{
    for (size_t taken = 0, part; taken < count; taken += part) {
        if (source_peek(source) == EOF)
            return false;
        part = size_min(count - taken, (size_t)(source->end - source->at));
        if (bytes)
            memcpy((char *)bytes + taken, source->at, part);
        source->at += part;
    }
    return true;
}

void source_close(struct source *source)
{
    if (source->file)
        gzclose(source->file);
    free(source->buffer);
}
