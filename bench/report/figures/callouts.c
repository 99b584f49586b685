#include "report/figures/callouts.h"

#include "base/memory.h"
#include "base/text.h"
#include "report/figures/ruler.h"

#include <math.h>
#include <stdlib.h>

enum { NAME_GAP = 7, LEADER_STEP = 8, LEADER_INSET = 3 };

struct callout {
    struct box marker;
    char *text; /* null once it is written */
};

struct obstacle {
    struct box box;
    bool is_guide;
};

/* In the order of preference. */
enum reach { BESIDE, LED, LED_ACROSS_GUIDES, REACH_COUNT };

static double distance(struct box a, struct box b)
{
    return hypot(fmax(fmax(a.left - b.left - b.width, b.left - a.left - a.width), 0),
                 fmax(fmax(a.top - b.top - b.height, b.top - a.top - a.height), 0));
}

void callouts_add(struct callouts *callouts, const char *name, struct box marker)
{
    for (size_t i = 0; i < callouts->count; i++) {
        struct callout *callout = &callouts->all[i];
        if (hypot(callout->marker.left - marker.left, callout->marker.top - marker.top) <
            POINT_RADIUS) {
            text_append(&callout->text, ", %s", name);
            return;
        }
    }
    callouts->all = memory_extend(callouts->all, callouts->count, sizeof *callouts->all);
    callouts->all[callouts->count++] = (struct callout){marker, text_copy(name)};
}

void callouts_avoid(struct callouts *callouts, struct box box, bool is_guide)
{
    callouts->obstacles =
        memory_extend(callouts->obstacles, callouts->obstacle_count, sizeof *callouts->obstacles);
    callouts->obstacles[callouts->obstacle_count++] = (struct obstacle){box, is_guide};
}

/* Whether the box is in the panel, covers nothing, and has no other point within `room`. */
static bool is_clear(const struct callouts *callouts, const struct callout *own, struct box box,
                     double room, bool crosses_guides)
{
    const struct box panel = callouts->panel;
    bool clear = box.left >= panel.left && box.top >= panel.top - NAME_GAP &&
                 box.left + box.width <= panel.left + panel.width + RULER_OVERHANG &&
                 box.top + box.height <= panel.top + panel.height;
    FOR_EACH (callout, callouts->all, callouts->count)
        clear = clear && (callout == own || distance(box, callout->marker) > room);
    FOR_EACH (obstacle, callouts->obstacles, callouts->obstacle_count)
        clear =
            clear && ((crosses_guides && obstacle->is_guide) || distance(box, obstacle->box) > 0);
    return clear;
}

/* The text's place if it stands on that side of (x, y): -1 is left of it or above, 0 across it. */
static struct box box_at(struct block text, double x, double y, double across, double down)
{
    return (struct box){x + (across - 1) * text.width / 2, y + (down - 1) * text.height / 2,
                        text.width, text.height};
}

static void write_name(struct callouts *callouts, struct plot *plot, struct block text,
                       struct box box, double across)
{
    const enum anchor anchor = across > 0 ? ANCHOR_LEFT : across < 0 ? ANCHOR_RIGHT : ANCHOR_CENTRE;
    plot_label(plot, text, anchor, box.left + (1 - across) * box.width / 2, box.top);
    callouts_avoid(callouts, box, false);
}

static bool write_beside(struct callouts *callouts, struct plot *plot,
                         const struct callout *callout, struct block text)
{
    static const double sides[][2] = {{1, 0},  {-1, 0},  {0, -1}, {0, 1},
                                      {1, -1}, {-1, -1}, {1, 1},  {-1, 1}};
    const struct box at = callout->marker;
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        const double across = sides[i][0], down = sides[i][1];
        const struct box box =
            box_at(text, at.left + POINT_RADIUS + across * NAME_GAP,
                   at.top + POINT_RADIUS + down * (POINT_RADIUS + 1), across, down);
        if (is_clear(callouts, callout, box, distance(box, at) + 1, false)) {
            write_name(callouts, plot, text, box, across);
            return true;
        }
    }
    return false;
}

/* Above or below, at the end of the shortest line that serves. */
static bool write_led(struct callouts *callouts, struct plot *plot, const struct callout *callout,
                      struct block text, bool crosses_guides)
{
    static const double sides[][2] = {{0, -1}, {-1, -1}, {1, -1}, {0, 1}, {-1, 1}, {1, 1}};
    const double x = callout->marker.left + POINT_RADIUS, y = callout->marker.top + POINT_RADIUS;
    for (int length = LEADER_STEP; length < callouts->panel.height; length += LEADER_STEP)
        for (size_t i = 0; i < COUNT_OF(sides); i++) {
            const double across = sides[i][0], down = sides[i][1];
            const double start = y + down * NAME_GAP, end = start + down * length;
            const struct box leader = {x - 1, fmin(start, end), 2, length};
            const struct box box = box_at(text, x - across * LEADER_INSET, end, across, down);
            if (is_clear(callouts, callout, leader, 0, true) &&
                is_clear(callouts, callout, box, NAME_GAP, crosses_guides)) {
                plot_leader(plot, x, leader.top, leader.top + length);
                callouts_avoid(callouts, leader, false);
                write_name(callouts, plot, text, box, across);
                return true;
            }
        }
    return false;
}

/* Takes the text. */
static bool write_block(struct callouts *callouts, struct plot *plot, const struct callout *callout,
                        struct block text, enum reach reach)
{
    const bool written =
        !text.marred &&
        (reach == BESIDE ? write_beside(callouts, plot, callout, text)
                         : write_led(callouts, plot, callout, text, reach == LED_ACROSS_GUIDES));
    if (!written)
        block_free(&text);
    return written;
}

/* Several names may need more lines. */
static bool write_callout(struct callouts *callouts, struct plot *plot,
                          const struct callout *callout, enum reach reach)
{
    const struct block line = typeset(callout->text, FACE_PLAIN, INFINITY, 1);
    return write_block(callouts, plot, callout, line, reach) ||
           (strchr(callout->text, ' ') &&
            write_block(callouts, plot, callout,
                        typeset(callout->text, FACE_PLAIN, 0.7 * line.width, 3), reach));
}

void callouts_write(struct callouts *callouts, struct plot *plot)
{
    for (enum reach reach = BESIDE; reach < REACH_COUNT; reach++)
        for (size_t i = 0; i < callouts->count; i++) {
            struct callout *callout = &callouts->all[i];
            if (callout->text && write_callout(callouts, plot, callout, reach)) {
                free(callout->text);
                callout->text = NULL;
            }
        }
    FOR_EACH (callout, callouts->all, callouts->count)
        free(callout->text);
    free(callouts->all);
    free(callouts->obstacles);
    *callouts = (struct callouts){0};
}
