/* Where a result comes from. */
#pragma once

#include "report/markup/page.h"
#include "result/result.h"

/* The GPU, its driver and the date, in a line for the caller to free. */
char *provenance_line(const struct result *result);

/* All that was recorded of the environment, and the command that repeats the run. */
void provenance_write(struct page page, const struct result *result);
