/* The reader of each format. */
#pragma once

#include "trace/read/events.h"
#include "trace/read/source.h"

typedef bool format_reader(struct trace *trace, struct source *source, struct error *error);

format_reader pytorch_read;  /* the PyTorch profiler's JSON */
format_reader snapshot_read; /* PyTorch's memory snapshot */
format_reader database_read; /* the SQLite files of Nsight Systems and nvprof */
format_reader table_read;    /* their GPU traces as text */

/* What to do with a program whose own profiler's files cannot be read. */
#define EXPORT_WITH_NSYS "`nsys export --type sqlite -o trace.sqlite REPORT` gives a file to import"
#define RECORD_WITH_NSYS "`nsys profile --export sqlite -o trace PROGRAM` records a file that can"
