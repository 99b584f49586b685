/* The parts of a report's page, which result_page.c puts in order. */
#pragma once

#include "report/site/report.h"

struct writer {
    const struct report *report;
    struct page page;
    size_t shown;    /* runs */
    size_t chapters; /* in all of them */
    bool several_gpus;
};

/* What a run goes by, for the caller to free. */
char *writer_run_title(const struct writer *writer, const struct run *run);

/* Where and when it ran, and whether its times are real. */
void writer_run_label(const struct writer *writer, const struct run *run);

/* Those of the range that have been drawn. */
void writer_figures(const struct writer *writer, struct figure_range range);

/* The same, with all but so many folded away. */
void writer_first_figures(const struct writer *writer, struct figure_range range, size_t open);

/* The benchmark whose first figure the page opens with, or null. */
const struct chapter *writer_pictured(const struct writer *writer);

/* Joins the sentences into one item of `list`, under a subject. Returns it, or null if there are
 * none. Frees the parts. */
struct sentence *writer_join(struct sentences *list, struct sentences *parts, const char *subject,
                             const char *anchor);

/* What the page opens with: an answer for each benchmark, and one figure. */
void opening_write(const struct writer *writer, bool warned);

/* A benchmark's own section. A long report folds away all but the answer. */
void chapter_write(const struct writer *writer, const struct run *run,
                   const struct chapter *chapter);

/* The headings that are linked to, besides those of runs and benchmarks. */
#define ANCHOR_CONTENTS "_contents"
#define ANCHOR_WARNINGS "_warnings"
