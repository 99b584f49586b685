/* A report over any number of results: what it holds, and its two pages. */
#pragma once

#include "compare/fleet.h"
#include "compare/overlay.h"
#include "compare/two_runs.h"
#include "report/figures/gallery.h"
#include "report/prose/advice.h"

/* Consecutive figures of the gallery. */
struct figure_range {
    size_t first, end;
};

struct chapter {
    struct sweep sweep;
    const char *anchor;
    const char *title; /* or the benchmark's name */
    struct figure_range figures;
};

struct run {
    struct result result;
    const char *file;         /* without its folder */
    struct chapter *chapters; /* one a benchmark */
    size_t chapter_count;
    struct advice advice;
    struct figure_range savings; /* the figure of that, if it names changes */
    bool shown;              /* or else a newer run of the same cases on the same GPU model is */
    size_t repeats;          /* the runs that this one stands for, besides itself */
    struct two_runs changes; /* in an overlay: from the first run to this one */
};

struct model {
    const char *gpu;
    struct fleet fleet;
};

struct report {
    struct run *runs;
    size_t run_count;
    struct overlay overlay; /* of the runs under the user's labels, or else of the GPU models */
    struct chapter *overlay_chapters; /* one for each of its benchmarks */
    struct figure_range compared;     /* all their figures */
    struct model *models;             /* those with enough machines to compare */
    size_t model_count;
    struct gallery gallery;
    struct selection strategies;
};

/* Where the figures lie, below the pages. */
#define REPORT_FIGURES "figures"

bool report_read(struct report *report, const char *path, struct error *error);

/* Leaves only the rows of the selected strategies. report_prepare and report_overlay do that. */
void report_keep_strategies(struct report *report);

/* After either: fails if the user has named a strategy that no run has. */
bool report_check_names(const struct report *report, struct error *error);

/* Analyses the runs, and lays out the figures. With `all`, repeated runs are shown. */
void report_prepare(struct report *report, bool all);

/* Part of that: the figures of each benchmark that several GPU models ran. */
void report_compare_gpus(struct report *report);

/* A whole page, with the figures that have been drawn. */
void report_write(const struct report *report, struct page page);

/* In place of report_prepare and report_write: sets the runs against the first, under a label each.
 */
void report_overlay(struct report *report, struct names labels);
void report_write_overlay(const struct report *report, struct page page);

/* The words that this page opens with. */
void report_write_changes(const struct report *report, struct page page);

void report_free(struct report *report);
