/* A trace in Chrome's format is one JSON text of up to gigabytes. This only finds where each event
 * ends. */
#pragma once

#include "trace/read/source.h"

/* `text` may be overwritten. It holds only the start of an event whose `length` is beyond
 * SOURCE_MAX_RECORD_BYTES. */
typedef bool chrome_visitor(void *reader, char *text, size_t length, struct error *error);

bool chrome_read(struct source *source, chrome_visitor *visit, void *reader, struct error *error);
