/* One gzip stream, compressed on all cores: a long run's trace has gigabytes of text. */
#pragma once

#include <stdio.h>

/* What is written to the returned stream reaches `file`, at the latest when the stream is closed.
 * A failure shows in ferror(file). */
FILE *gzip_open(FILE *file);
