/* The figures of a benchmark, chosen from the shape of its sweep. They are added to the subject's
 * gallery, to be drawn later. Cases in which nothing ran get none. */
#pragma once

#include "report/figures/frame.h"

struct advice;

/* The most telling comes first. */
void figures_all(const struct subject *subject);

/* Those of an overlay: the ratios to the first run, then the times on shared axes. */
void figures_of_runs(const struct subject *subject);

/* Each kind, over the panels given. */
void figure_time_lines(const struct subject *subject, struct panels panels);
void figure_rate_lines(const struct subject *subject, struct panels panels);
void figure_memory_lines(const struct subject *subject, struct panels panels);
void figure_ratio_lines(const struct subject *subject, struct panels panels);
void figure_map(const struct subject *subject, struct panels panels);
void figure_time_bars(const struct subject *subject, struct panels panels);
void figure_run_bars(const struct subject *subject, struct panels panels);
void figure_ratio_bars(const struct subject *subject, struct panels panels);
void figure_phase_bars(const struct subject *subject, struct panels panels);
void figure_memory_bars(const struct subject *subject, struct panels panels);
void figure_stalls(const struct subject *subject, struct panels panels);
void figure_tradeoff(const struct subject *subject, struct panels panels);

/* A traced program's time now, and after each change that the advice names. */
void figure_saving_bars(const struct subject *subject, const struct advice *advice);

/* What several kinds say in their captions. */
#define FIGURE_CEILING_KEY                                                                         \
    "The ceiling is a plain copy of the same bytes, timed in the same rounds."
#define FIGURE_RATIO_KEY                                                                           \
    "Points are ratios of medians; under 1x is faster. Error bars are 95% confidence intervals, "  \
    "where both runs have six rounds, and cover only the noise within the runs."
#define FIGURE_COUNTED_KEY "It is counted, not timed, so there are no error bars."
