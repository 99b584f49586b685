/* The colour and marker that a strategy has in every figure. Colours come from the schemes that
 * Okabe and Ito, and Paul Tol, made for colour-blind readers; within a suite no two strategies
 * share a colour, and the markers tell apart what a dozen colours cannot. */
#pragma once

/* What a legend shows in place of a marker. */
enum { MARKER_DASHES = 0, MARKER_SWATCH = -1 };

struct look {
    const char *colour; /* "#rrggbb" */
    int marker;         /* a gnuplot point type, or one of the above */
};

/* A name that is not known gets a look from its letters, unlike any known one's. */
struct look palette_strategy(const char *name);

struct look palette_phase(const char *name);

/* A ceiling's line, the band where the lead changes, and the two parts of reserved memory. */
extern const struct look palette_reference, palette_band, palette_requested, palette_wasted;
