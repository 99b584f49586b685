/* How figures show a strategy or a phase. The colours come from the schemes that Okabe and Ito, and
 * Paul Tol, made for colour-blind readers. */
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
};

/* These are gnuplot's point types. */
enum marker {
    MARKER_ANY,
    MARKER_OPEN_SQUARE = 4,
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
};

struct look {
    enum hue hue;
    enum marker marker;
};
