/* A trace's bytes, plain or gzipped, one at a time and in constant memory. */
#pragma once

#include "base/error.h"

#include <stdio.h>
#include <zlib.h>

/* The most that a reader holds at once: one event, or one row. */
enum { SOURCE_MAX_RECORD_BYTES = 1 << 20 };

/* Says that a record is longer than that, and returns false. */
bool source_reject_length(struct error *error);

struct source {
    const char *path;
    gzFile file;
    char *buffer;
    const char *at, *end; /* a NUL stands at `end` */
    size_t line;          /* 0 unless it is text */
    struct error fault;   /* why the bytes stopped early; empty if they did not */
};

/* Reads the first bytes. The path may be "-". The source is to be closed even on failure. */
bool source_open(struct source *source, const char *path, struct error *error);
void source_close(struct source *source);

/* Skips a byte-order mark, and from now on takes a NUL for a fault. */
void source_expect_text(struct source *source);

/* Fails if a fault has been reached. Whatever a reader made of the early end, that is its cause. */
bool source_check(struct source *source, struct error *error);

/* Takes that many bytes, or passes over them if `bytes` is null. False if there are fewer. */
bool source_take(struct source *source, void *bytes, size_t count);

/* False once there are no more bytes. */
bool source_refill(struct source *source);

/* Before any byte is taken: adds more to those from `at` to `end`. False if there are none. */
bool source_look_further(struct source *source);

/* Likewise: all of them and a NUL, for the caller to free, or null. The source can then only be
 * closed. */
char *source_take_all(struct source *source, size_t limit_bytes, size_t *length,
                      struct error *error);

static inline int source_peek(struct source *source)
{
    return source->at < source->end || source_refill(source) ? (unsigned char)*source->at : EOF;
}

/* Every kind of line end is given as one '\n'. */
static inline int source_next(struct source *source)
{
    const int byte = source_peek(source);
    source->at += byte != EOF;
    if (byte != '\n' && byte != '\r')
        return byte;
    if (byte == '\r' && source_peek(source) == '\n')
        source->at++;
    source->line++;
    return '\n';
}
