/* A fleet in words and as a table. */
#pragma once

#include "compare/fleet.h"
#include "report/markup/page.h"

/* How many machines stand apart, and a sentence on each of the first few. */
void machines_say(struct sentences *sentences, const char *gpu, const struct fleet *fleet);

void machines_table(struct page page, const struct fleet *fleet);
