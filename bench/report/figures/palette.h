/* How the looks in the suites' tables are drawn. */
#pragma once

/* What a legend shows in place of a marker. */
enum { PEN_DASHES = 0, PEN_SWATCH = -1 };

struct pen {
    const char *colour; /* "#rrggbb" */
    int marker;         /* a gnuplot point type, or one of the above */
};

/* A name that is not known gets a look from its letters, unlike any known one's. */
struct pen palette_strategy(const char *suite, const char *name);

struct pen palette_phase(const char *suite, const char *name);

/* A ceiling's line, the band where the lead changes, and the two parts of reserved memory. */
extern const struct pen palette_reference, palette_band, palette_requested, palette_wasted;
