/* Files, read whole and written whole or not at all. The path "-" is standard input or output.
 * Errors name the path. */
#pragma once

#include "base/error.h"

#include <stdio.h>

/* The file's bytes with a NUL after them, for the caller to free. Null beyond `limit_bytes`. */
char *file_read(const char *path, size_t limit_bytes, size_t *length, struct error *error);

/* The path as a message should give it. */
const char *file_name(const char *path);

/* Whether writing to the one path would replace the file that is read from the other. */
bool file_would_replace(const char *output, const char *input);

/* stdout or stderr if the path leads where that stream does, as /dev/stdout may; otherwise null.
 * Output to such a path joins the stream, so what a log already holds is kept. */
FILE *file_standard_stream(const char *path);

/* Makes the folder and those above it. */
bool file_make_folder(const char *path, struct error *error);

/* The path of something shipped with the program, such as "configs/alloc.json" or
 * "gnuplot/lines.gp", for the caller to free. Null if it is not there. */
char *file_shipped(const char *name);

/* What is written to `stream` replaces the file only on commit. Missing folders are made. */
struct output {
    FILE *stream;
    char *path;
    char *draft;  /* null where the path is no plain file, and is written directly */
    bool derived; /* the caller may set this: it can be made again, so the disk is not waited for */
};

bool output_open(struct output *output, const char *path, struct error *error);

/* Either of these ends an open output. */
bool output_commit(struct output *output, struct error *error);
void output_abandon(struct output *output);
