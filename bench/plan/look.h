/* How figures show a strategy or a phase. The colours up to grey come from the schemes that Okabe
 * and Ito, and Paul Tol, made for colour-blind readers. Markers tell apart what colours cannot. */
#pragma once

enum hue {
    HUE_ANY, /* whichever is free */
    HUE_BLUE,
    HUE_VERMILION,
    HUE_GREEN,
    HUE_ORANGE,
    HUE_SKY,
    HUE_PINK,
    HUE_INDIGO,
    HUE_WINE,
    HUE_OLIVE,
    HUE_PINE,
    HUE_PURPLE,
    HUE_SAND,
    HUE_GREY,
    HUE_BLACK,
    HUE_LIME,
    HUE_BROWN,
    HUE_TEAL,
    HUE_ROSE,
    HUE_VIOLET,
    HUE_TURQUOISE,
    HUE_OCHRE,
    HUE_MAGENTA,
    HUE_ULTRAMARINE,
    HUE_RED,
    HUES,
};

/* These are gnuplot's point types. */
enum marker {
    MARKER_ANY,
    MARKER_PLUS,
    MARKER_CROSS,
    MARKER_STAR,
    MARKER_OPEN_SQUARE,
    MARKER_SQUARE,
    MARKER_OPEN_CIRCLE,
    MARKER_CIRCLE,
    MARKER_OPEN_TRIANGLE,
    MARKER_TRIANGLE,
    MARKER_OPEN_WEDGE,
    MARKER_WEDGE,
    MARKER_OPEN_DIAMOND,
    MARKER_DIAMOND,
    MARKER_OPEN_PENTAGON,
    MARKER_PENTAGON,
    MARKERS,
};

struct look {
    enum hue hue;
    enum marker marker;
};
