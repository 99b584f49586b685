#include "report/figures/typeset.h"

#include "base/memory.h"
#include "base/text.h"
#include "report/markup/glyph.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

static const struct {
    double stretch, pitch;
} faces[] = {
    [FACE_PLAIN] = {1, LINE_PITCH},
    [FACE_FAINT] = {1, LINE_PITCH},
    [FACE_BOLD] = {1.14, LINE_PITCH},
    [FACE_HEADING] = {1.14 * 14 / 12, 18},
};

static const char ellipsis[] = "...";

/* In DejaVu Sans, which stands in for Arial where a Linux machine has nothing nearer. */
static double glyph_width(struct glyph glyph)
{
    static const struct {
        const char *letters;
        double width;
    } widths[] = {{"'Iijl", 3.4},        {" ,./:;\\|-f", 4.1},  {"!()[]rt\"", 4.9},
                  {"*J`csz", 6.5},       {"?L_kFTaeovxy", 7.3}, {"ABVXZCHNRU", 8.7},
                  {"&DGOQ#+<=>^w~", 10}, {"M%Wm@", 11.8}};
    if (glyph.length > 1)
        return glyph.columns == 1 ? 10 : 7 * (double)glyph.columns;
    for (size_t i = 0; i < COUNT_OF(widths); i++)
        if (strchr(widths[i].letters, *glyph.bytes))
            return widths[i].width;
    return 7.7;
}

double typeset_width(const char *text, enum face face)
{
    double width = 0;
    while (*text)
        width += glyph_width(glyph_next(&text));
    return width * faces[face].stretch;
}

/* How good a place the start of `at` is for a line to end: best at a space, unless that would part
 * a quantity, then between the parts of an id, then at a joint of a name. */
static int break_merit(const char *at)
{
    if (*at == ' ')
        return isdigit((unsigned char)at[-1]) || at[-1] == '+' ? 1 : 3;
    return at[-1] == '/' ? 2 : strchr("-_", at[-1]) || *at == '@';
}

/* Where the line that starts here ends. It has one character at least. */
static const char *line_end(const char *start, double room, bool *split)
{
    const char *end = start, *best = NULL;
    int merit = 1;
    for (double used = 0; *end;) {
        if (end != start && break_merit(end) >= merit) {
            merit = break_merit(end);
            best = end;
        }
        const char *next = end;
        used += glyph_width(glyph_next(&next));
        if (end != start && used > room) {
            *split |= !best;
            return best ? best : end;
        }
        end = next;
    }
    return end;
}

struct block typeset(const char *text, enum face face, double room, size_t most_lines)
{
    struct block block = {.face = face};
    room = room / faces[face].stretch + 0.01; /* or rounding could break a text given its width */
    while (*text && block.count < most_lines) {
        const char *end = line_end(text, room, &block.marred);
        const bool cut = *end && block.count + 1 == most_lines;
        if (cut)
            end = line_end(text, room - typeset_width(ellipsis, FACE_PLAIN), &block.marred);
        char *line = text_format("%.*s%s", (int)(end - text), text, cut ? ellipsis : "");
        block.lines = memory_extend(block.lines, block.count, sizeof *block.lines);
        block.lines[block.count++] = line;
        block.width = fmax(block.width, typeset_width(line, face));
        block.height += faces[face].pitch;
        block.marred |= cut;
        text = end + strspn(end, " ");
    }
    return block;
}

void block_free(struct block *block)
{
    for (size_t i = 0; i < block->count; i++)
        free(block->lines[i]);
    free(block->lines);
    *block = (struct block){0};
}
