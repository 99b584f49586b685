/* What `compare` found, for people and for programs. */
#pragma once

#include "compare/gate.h"

void comparison_text(FILE *stream, const struct comparison *comparison);
void comparison_markdown(FILE *stream, const struct comparison *comparison);
void comparison_json(FILE *stream, const struct comparison *comparison);

/* A test case for each row, and one for the runs as a whole. */
void comparison_junit(FILE *stream, const struct comparison *comparison);
