/* The figures of a benchmark, chosen from the shape of its sweep. They are added to the subject's
 * gallery, to be drawn later. Cases in which nothing ran get none. */
#pragma once

#include "report/figures/frame.h"

/* Only the one that gives the times: lines along a sweep, or ranked bars. */
void figures_times(const struct subject *subject);

/* The most telling comes first. */
void figures_all(const struct subject *subject);

/* Each kind, over the panels given. */
void figure_time_lines(const struct subject *subject, struct panels panels);
void figure_rate_lines(const struct subject *subject, struct panels panels);
void figure_memory_lines(const struct subject *subject, struct panels panels);
void figure_map(const struct subject *subject, struct panels panels);
void figure_time_bars(const struct subject *subject, struct panels panels);
void figure_phase_bars(const struct subject *subject, struct panels panels);
void figure_memory_bars(const struct subject *subject, struct panels panels);
void figure_stalls(const struct subject *subject, struct panels panels);
void figure_tradeoff(const struct subject *subject, struct panels panels);

/* What several kinds say in their captions. */
#define FIGURE_CEILING_KEY                                                                         \
    "The ceiling is a plain copy of the same bytes, timed in the same rounds."
#define FIGURE_COUNTED_KEY "It is counted, not timed, so there are no error bars."
