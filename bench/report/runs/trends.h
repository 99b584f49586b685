/* What `history` found. The history has at least one run. */
#pragma once

#include "compare/differences.h"
#include "compare/history.h"
#include "report/figures/gallery.h"
#include "report/markup/page.h"

void trends_text(FILE *stream, const struct history *history);
void trends_markdown(FILE *stream, const struct history *history);
void trends_json(FILE *stream, const struct history *history);

/* Lays out the trends that have a step, the latest step first, and then the other rows' times. */
void trends_figures(struct gallery *gallery, const struct history *history);

/* A whole page, with those of them that have been drawn into its own folder. */
void trends_page(struct page page, const struct history *history, const struct gallery *gallery);

/* The rest is what those have in common. */

/* The GPU of all the runs, or words that say that they are not alike; for the caller to free. */
char *trends_device(const struct run_set *run_set);

/* The run's commit label with a whole hash cut short, for the caller to free, or null. */
char *trends_commit(const struct stored_run *run);

/* What changed in the environment with the step. */
struct differences trends_differences(const struct run_set *run_set, const struct step *step);
