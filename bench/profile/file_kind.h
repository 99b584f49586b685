/* Finds out whether a file is a result or a trace, reading no more of the file than that takes. */
#pragma once

#include "trace/read/source.h"

enum file_kind { FILE_UNKNOWN, FILE_RESULT, FILE_TRACE };

/* Anything that is not a JSON object can only be a trace. No byte is taken from the source. */
enum file_kind file_kind_of_source(struct source *source);

/* Whether it is a pipe, or the like. */
bool file_is_read_once(const char *path);

/* Unknown for such a file, which is left unopened. */
enum file_kind file_kind_of(const char *path);
