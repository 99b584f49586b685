/* Call sites as text and as JSON. */
#pragma once

#include "report/markup/page.h"
#include "trace/sites/sites.h"

/* The first line, and where memory ran out. `file` is the trace's name. */
void sites_write_heading(struct page page, const struct sites *sites, const char *file);

/* The costliest sites, with at most that many lines of the program in a table. */
void sites_write_tables(struct page page, const struct sites *sites, size_t most_rows);

/* Each route's copies, and each other call, over all sites. */
void sites_write_totals(struct page page, const struct sites *sites);

/* What the file lacks and how to record it, and what else the figures need said. */
struct sentences sites_notes(const struct sites *sites);

/* Frees them. */
void sites_write_notes(struct page page, struct sentences *notes);

void sites_write_json(FILE *stream, const struct sites *sites);

/* "train.py:14 (log_norms, aten::item)", for the caller to free. */
char *place_title(const struct place *place);
