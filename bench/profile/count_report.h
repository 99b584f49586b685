/* What the gate on counts found, for people and for programs. */
#pragma once

#include "profile/count_gate.h"

#include <stdio.h>

void count_report_text(FILE *stream, const struct count_comparison *comparison);
void count_report_markdown(FILE *stream, const struct count_comparison *comparison);
void count_report_json(FILE *stream, const struct count_comparison *comparison);

/* A test case for each row, and one for the traces as a whole. */
void count_report_junit(FILE *stream, const struct count_comparison *comparison);
