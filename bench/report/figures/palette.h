/* How strategies and phases are drawn: by the looks in the suites' tables, and where those have
 * none, by looks that are free. */
#pragma once

#include "analysis/sweep.h"
#include "plan/look.h"

enum { PALETTE_DASHES = 8 };

struct pen {
    const char *colour; /* "#rrggbb" */
    int marker;         /* a gnuplot point type, or 0 */
    int dash;           /* of the patterns in style.gp; 0 is a solid line */
    double weight;      /* of the line; without one or a marker, the pen fills areas */
    int hatch;          /* a gnuplot fill pattern, or 0 */
};

struct palette {
    struct palette_entry {
        const char *suite, *name; /* the result's */
        struct look look;
        bool variant; /* NAME@base, which has NAME's hue */
    } * entries;
    size_t count;
};

/* No two strategies of a suite in the result get the same look. The caller frees the entries. */
struct palette palette_of(const struct result *result);

/* For an overlay, whose rows are runs with these labels. */
struct palette palette_of_runs(const char *suite, struct names labels);

/* A line and its marker. */
struct pen palette_strategy(const struct palette *palette, const char *suite, const char *name);

/* `place` is that of the phase in its case. */
struct pen palette_phase(const char *suite, const char *name, size_t place);

/* What stands in for a figure's nth fill where there is no colour. */
struct pen palette_grey_fill(size_t nth);

/* Likewise for a line, beside the others of its figure. It keeps its marker if that is free. */
struct pen palette_grey_line(struct pen pen, const struct pen *others, size_t count);

/* A ceiling's line, and its point. */
struct pen palette_reference(bool grey);
extern const struct pen palette_reference_point;

/* The band where the lead changes, a limit, and the two parts of reserved memory. */
extern const struct pen palette_band, palette_limit, palette_requested, palette_wasted;

/* A run in a history, and the level that runs hold. */
extern const struct pen palette_trend_point, palette_trend_level;
