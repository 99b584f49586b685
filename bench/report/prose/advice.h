/* What to change in the application that a config was imported from. */
#pragma once

#include "record/result.h"
#include "report/markup/page.h"

/* A heading and a list, the largest saving first. Nothing unless a benchmark of the
 * result came from a trace. */
void advice_write(struct page page, const char *heading, const struct result *result);
