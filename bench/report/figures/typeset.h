/* How much room a figure's text takes. gnuplot cannot measure text, so the widths are those of the
 * widest font that it is likely to be given. Lengths are in the units of style.h. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum face { FACE_PLAIN, FACE_FAINT, FACE_BOLD, FACE_HEADING };

/* From one line to the next, in all faces but the heading's. */
enum { LINE_PITCH = 15 };

struct block {
    char **lines;
    size_t count;
    enum face face;
    double width, height;
    bool marred; /* a word was split, or the end was left out */
};

double typeset_width(const char *text, enum face face);

/* Breaks the text into lines no wider than `room`. What needs more than `most_lines` is cut short.
 */
struct block typeset(const char *text, enum face face, double room, size_t most_lines);

void block_free(struct block *block);
