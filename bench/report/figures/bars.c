#include "report/figures/figures.h"

#include "analysis/ranking.h"
#include "base/memory.h"
#include "base/text.h"
#include "compare/overlay.h"
#include "compare/row_summary.h"
#include "report/figures/caption.h"
#include "report/figures/scale.h"
#include "report/markup/escape.h"
#include "report/prose/advice.h"
#include "report/prose/phrase.h"

#include <stdlib.h>

enum { BAR_PITCH = 22, BAR_HALF = 7, TEXT_GAP = 7, MOST_LINES = 6, TICK_SPACING = 52 };
enum { WIDEST_LINEAR_TIMES = 30, WIDEST_SHARED = 4, SHORTEST = 150 };

static const double group_gap = 0.4;

struct bar {
    size_t panel;
    double place;
    const char *name;
    char *note;
};

struct bars {
    struct frame frame;
    struct span spans[FRAME_MOST_PANELS];
    double places[FRAME_MOST_PANELS]; /* that each panel's bars and gaps take */
    struct bar *all;
    size_t count;
    size_t panel; /* of the bar in hand */
    bool has_ceiling, has_mark;
    bool text_above;
    bool of_ratios; /* which are dots, on a scale around 1 */
    double pitch;
};

/* Adds the row's segments, and returns the note for the bar's end, or null for no bar. */
typedef char *bar_maker(struct bars *bars, const struct result_case *c, const struct row *row);

static void add_segment(struct bars *bars, const struct row *row, struct pen pen, double from,
                        struct estimate to)
{
    FILE *data = bars->frame.plot.data;
    fprintf(data, "%zu %g 0x%s %d %d %g %g %g %g # ", bars->panel + 1, bars->places[bars->panel],
            pen.colour + 1, pen.hatch, pen.marker, from, to.median, to.low, to.high);
    escape_plain(data, row->name);
    fputc('\n', data);
    frame_use_fill(&bars->frame, pen);
    span_add_estimate(&bars->spans[bars->panel], to);
}

/* A segment that the legend explains. */
static void add_part(struct bars *bars, const struct row *row, size_t entry, double from, double to)
{
    add_segment(bars, row, bars->frame.pens[entry - 1], from, (struct estimate){to, NAN, NAN});
}

/* Follows the bar's segments. Takes over the note. */
static void add_bar(struct bars *bars, const char *name, char *note)
{
    bars->all = memory_extend(bars->all, bars->count, sizeof *bars->all);
    struct bar *bar = &bars->all[bars->count++];
    *bar = (struct bar){bars->panel, bars->places[bars->panel]++, name};
    bar->note = note;
}

/* An overlay's case is a group of bars: a strategy's runs in their order, named at the first. */
static void add_case(struct bars *bars, const struct result_case *c, bar_maker *make)
{
    const struct subject *subject = bars->frame.subject;
    const struct ranking ranking =
        ranking_of(subject->of_runs ? &(struct sweep){0} : subject->sweep, c);
    const size_t before = bars->count;
    for (size_t i = 0; i < ranking.count; i++) {
        char *note = make(bars, c, ranking.rows[i]);
        if (!note)
            continue;
        const char *name = !subject->of_runs       ? subject_name(subject, ranking.rows[i]->name)
                           : bars->count == before ? c->params->text
                                                   : "";
        add_bar(bars, name, note);
    }
    if (subject->of_runs && bars->count > before + 1)
        bars->places[bars->panel] += group_gap;
    free(ranking.rows);
}

static void begin_empty(struct bars *bars, const struct subject *subject, struct panels panels)
{
    *bars = (struct bars){0};
    struct frame *frame = &bars->frame;
    frame_begin(frame, subject, panels, "bars", 360);
    plot_array(&frame->plot, "ceiling", panels.count);
    fputs("# panel, place in it, colour, hatch, marker, from, to, its 95% bounds\n",
          frame->plot.data);
    for (size_t i = 0; i < panels.count; i++)
        plot_number_at(&frame->plot, "ceiling", i, NAN);
}

static void begin(struct bars *bars, const struct subject *subject, struct panels panels,
                  bar_maker *make)
{
    begin_empty(bars, subject, panels);
    for (; bars->panel < panels.count; bars->panel++) {
        const struct group *cases = &panels.groups[bars->panel];
        FOR_EACH (index, cases->items, cases->count)
            add_case(bars, &subject->sweep->cases[*index], make);
    }
}

static struct block name_of(const struct bars *bars, const struct bar *bar)
{
    const double beside_note =
        frame_plot_width(&bars->frame) - typeset_width(bar->note, FACE_PLAIN) - 2 * TEXT_GAP;
    return typeset(bar->name, FACE_PLAIN, bars->text_above ? beside_note : INFINITY, MOST_LINES);
}

/* Sets the margins for bars without text beside them, and returns those for bars with it. */
static struct margins set_margins(struct bars *bars)
{
    struct frame *frame = &bars->frame;
    const double gutter = frame->columns > 1 ? RULER_OVERHANG : 0;
    frame->margins = (struct margins){RULER_OVERHANG, RULER_OVERHANG + gutter, .top = 4};
    struct margins beside = frame->margins;
    FOR_EACH (bar, bars->all, bars->count) {
        beside.left = fmax(beside.left, TEXT_GAP + typeset_width(bar->name, FACE_PLAIN));
        beside.right = fmax(beside.right, TEXT_GAP + typeset_width(bar->note, FACE_PLAIN) + gutter);
    }
    return beside;
}

static double length_within(const struct frame *frame, struct margins margins)
{
    return frame_plot_width(frame) + frame->margins.left + frame->margins.right - margins.left -
           margins.right;
}

/* Where text would leave the bars too short, the panels stack, and then the text moves above. */
static void choose_margins(struct bars *bars)
{
    struct frame *frame = &bars->frame;
    struct margins beside = set_margins(bars);
    for (; frame->columns > 1 && length_within(frame, beside) < SHORTEST;
         beside = set_margins(bars))
        frame->columns--;
    bars->text_above = length_within(frame, beside) < SHORTEST;
    bars->pitch = BAR_PITCH;
    if (!bars->text_above)
        frame->margins = beside;
    for (size_t i = 0; bars->text_above && i < bars->count; i++) {
        struct block name = name_of(bars, &bars->all[i]);
        bars->pitch = fmax(bars->pitch, name.height + BAR_PITCH - 3);
        block_free(&name);
    }
}

static void write_texts(struct bars *bars, const struct bar *bar)
{
    struct plot *plot = &bars->frame.plot;
    const struct box box = bars->frame.boxes[bar->panel];
    const struct block name = name_of(bars, bar),
                       note = typeset(bar->note, FACE_PLAIN, INFINITY, 1);
    const double middle = box.top + bars->pitch * (bar->place + 1) - BAR_PITCH / 2.0;
    const double right = box.left + box.width;
    if (bars->text_above) {
        plot_label(plot, name, ANCHOR_LEFT, box.left + 4, middle - BAR_HALF - name.height);
        plot_label(plot, note, ANCHOR_RIGHT, right, middle - BAR_HALF - note.height);
    } else {
        plot_label(plot, name, ANCHOR_RIGHT, box.left - TEXT_GAP, middle - name.height / 2);
        plot_label(plot, note, ANCHOR_LEFT, right + TEXT_GAP, middle - note.height / 2);
    }
}

/* The span of all panels. Says whether some are so short that each needs its own. */
static bool join_spans(const struct bars *bars, struct span *all)
{
    double shortest = INFINITY;
    FOR_EACH (span, bars->spans, bars->frame.panels.count) {
        span_add(all, span->least);
        span_add(all, span->most);
        span_add(all, span->below_zero);
        shortest = fmin(shortest, span->most);
    }
    return all->most > WIDEST_SHARED * shortest;
}

/* Takes over the key. */
static void end(struct bars *bars, enum quantity quantity, double widest_linear, const char *what,
                const char *axis, char *key)
{
    struct frame *frame = &bars->frame;
    choose_margins(bars);
    struct span all = {0};
    const bool apart = join_spans(bars, &all) && isinf(widest_linear);
    const double width = frame_plot_width(frame);
    struct ruler rulers[FRAME_MOST_PANELS] = {0};
    for (size_t i = 0; i < frame->panels.count; i++) {
        const size_t ticks = (size_t)(width / TICK_SPACING);
        rulers[i] = bars->of_ratios ? scale_closely(all, quantity, ticks, axis)
                                    : scale_values(apart ? bars->spans[i] : all, quantity,
                                                   widest_linear, ticks, axis);
        if (rulers[i].logarithmic)
            text_append(&rulers[i].title, " (log scale)");
        frame->margins.bottom = fmax(frame->margins.bottom, ruler_depth(&rulers[i], width));
        frame->boxes[i].height = bars->pitch * bars->places[i] + 4;
    }
    const bool dotted = rulers->logarithmic || bars->of_ratios;
    /* The legend shows a run as the panels do: by its marker or by its fill. */
    for (size_t i = 0; frame->subject->of_runs && i < frame->legend.count; i++) {
        struct pen *pen = &frame->pens[i];
        if (dotted && pen->marker)
            *pen = (struct pen){frame->style.grey ? "#000000" : pen->colour, pen->marker};
        else
            pen->marker = 0;
    }
    frame_lay_out(frame, what);
    plot_number(&frame->plot, "dotted", dotted);
    plot_number(&frame->plot, "text_above", bars->text_above);
    plot_number(&frame->plot, "pitch", bars->pitch);
    plot_number(&frame->plot, "first_middle", bars->pitch - BAR_PITCH / 2.0);
    plot_number(&frame->plot, "half", bars->text_above ? BAR_HALF - 1 : BAR_HALF);
    for (size_t i = 0; i < frame->panels.count; i++) {
        ruler_below(frame, i, &rulers[i]);
        text_append(&frame->axes[i], "; set yrange [%g:0]; origin = %.9g", frame->boxes[i].height,
                    fmax(rulers[i].low, 0));
        ruler_free(&rulers[i]);
    }
    FOR_EACH (bar, bars->all, bars->count) {
        write_texts(bars, bar);
        free(bar->note);
    }
    if (apart)
        text_append(&key, " Each panel has its own scale.");
    frame_end(frame, key);
    free(key);
    free(bars->all);
}

static struct pen pen_of(const struct bars *bars, const struct row *row)
{
    struct pen pen = frame_strategy_fill(&bars->frame, row->name);
    pen.marker = frame_strategy_line(&bars->frame, row->name).marker;
    return pen;
}

static char *time_bar(struct bars *bars, const struct result_case *c, const struct row *row)
{
    const struct estimate us = ranking_time(c, row);
    const struct row *baseline = case_ranked_row(c, c->verdict.baseline);
    if (isnan(us.median))
        return NULL;
    add_segment(bars, row, pen_of(bars, row), 0, us);
    char *note = scale_time(us.median);
    const bool compared =
        bars->frame.subject->sweep->judged && baseline && case_ranked_count(c) > 1;
    const struct label speedup = compared ? phrase_speedup(c, row, baseline) : (struct label){""};
    if (*speedup.text)
        text_append(&note, ", %s", row == baseline ? "baseline" : speedup.text);
    bars->has_mark |= strstr(speedup.text, PHRASE_PAIRED_MARK) != NULL;
    return note;
}

void figure_time_bars(const struct subject *subject, struct panels panels)
{
    const struct sweep *sweep = subject->sweep;
    struct bars bars;
    begin(&bars, subject, panels, time_bar);
    for (size_t i = 0; i < panels.count; i++) {
        const struct result_case *c = frame_case(&bars.frame, i);
        const double us = row_median(c->ceiling, c->rank_by);
        if (isnan(us))
            continue;
        plot_number_at(&bars.frame.plot, "ceiling", i, us);
        frame_legend(&bars.frame, "ceiling", palette_reference(false));
        span_add(&bars.spans[i], us);
        bars.has_ceiling = true;
    }
    const bool is_signed = series_is_signed(sweep->cases->rank_by);
    const bool compared = sweep->judged && sweep->strategies.count > 1 && !is_signed;
    char *clock = phrase_clock(sweep->cases),
         *key = text_copy("Times are medians; lower is better.");
    char *what = text_format("%s%s", clock, compared ? ", and speed-up over the baseline" : "");
    caption_error_bars(&key, sweep, panels);
    if (bars.has_ceiling)
        text_append(&key, " " FIGURE_CEILING_KEY);
    if (bars.has_mark)
        text_append(&key, " " PHRASE_PAIRED_NOTE);
    end(&bars, QUANTITY_US, is_signed ? INFINITY : WIDEST_LINEAR_TIMES, what, clock, key);
    free(what);
    free(clock);
}

static char *run_bar(struct bars *bars, const struct result_case *c, const struct row *row)
{
    char *note = time_bar(bars, c, row);
    if (note && overlay_has_ratio(row))
        text_append(&note, ", %s", phrase_factor(overlay_ratio(row).median).text);
    return note;
}

/* The legend names the runs from `first` on. */
static void add_runs(struct bars *bars, size_t first)
{
    const struct result_case *c = bars->frame.subject->sweep->cases;
    FOR_EACH (row, c->rows + first, c->row_count - first)
        frame_legend(&bars->frame, row->name, pen_of(bars, row));
}

void figure_run_bars(const struct subject *subject, struct panels panels)
{
    const struct sweep *sweep = subject->sweep;
    struct bars bars;
    begin(&bars, subject, panels, run_bar);
    add_runs(&bars, 0);
    char *clock = phrase_clock(sweep->cases),
         *key = text_copy("Times are medians; lower is better.");
    char *what = text_format("%s, and its ratio to %s", clock, sweep->strategies.items[0]);
    const bool is_signed = series_is_signed(sweep->cases->rank_by);
    caption_error_bars(&key, sweep, panels);
    if (is_signed)
        text_append(&key, " " ROW_SUMMARY_OFFSET_NOTE);
    end(&bars, QUANTITY_US, is_signed ? INFINITY : WIDEST_LINEAR_TIMES, what, clock, key);
    free(what);
    free(clock);
}

static char *ratio_bar(struct bars *bars, const struct result_case *c, const struct row *row)
{
    (void)c;
    if (!overlay_has_ratio(row))
        return NULL;
    add_segment(bars, row, pen_of(bars, row), overlay_ratio(row).median, overlay_ratio(row));
    return text_copy(phrase_factor(overlay_ratio(row).median).text);
}

void figure_ratio_bars(const struct subject *subject, struct panels panels)
{
    const char *first = subject->sweep->strategies.items[0];
    struct bars bars;
    begin(&bars, subject, panels, ratio_bar);
    bars.of_ratios = true;
    frame_legend(&bars.frame, first, palette_reference(false));
    add_runs(&bars, 1);
    for (size_t i = 0; i < panels.count; i++) {
        plot_number_at(&bars.frame.plot, "ceiling", i, 1);
        span_add(&bars.spans[i], 1);
    }
    char *what = phrase_ratio(subject->sweep->cases, first);
    end(&bars, QUANTITY_FACTOR, 0, what, what, text_copy(FIGURE_RATIO_KEY));
    free(what);
}

static char *phase_bar(struct bars *bars, const struct result_case *c, const struct row *row)
{
    const struct names phases = ranking_phases(c);
    double sum = 0;
    for (size_t i = 0; i < phases.count; i++) {
        const char *phase = phases.items[i];
        /* Even one that this row lacks, so that the legend is in the order of the stacks. */
        const size_t entry = frame_legend_fill(
            &bars->frame, phase, palette_phase(c->suite, phase, i), bars->frame.legend.count);
        const double us = fmax(row_median(row, phase), 0);
        if (us > 0)
            add_part(bars, row, entry, sum, sum + us);
        sum += us;
    }
    free(phases.items);
    return sum > 0 ? scale_time(sum) : NULL;
}

void figure_phase_bars(const struct subject *subject, struct panels panels)
{
    struct bars bars;
    begin(&bars, subject, panels, phase_bar);
    end(&bars, QUANTITY_US, INFINITY, "time by phase", "time",
        text_copy("Bars stack the medians of the phases, without error bars. The phases are timed "
                  "in separate iterations, so their sum may differ from the total time."));
}

static char *memory_bar(struct bars *bars, const struct result_case *c, const struct row *row)
{
    (void)c;
    struct frame *frame = &bars->frame;
    const double requested = row_counter(row, "requested_bytes");
    const double reserved = row_counter(row, "reserved_bytes");
    if (isnan(ranking_overhead(row)))
        return NULL;
    add_part(bars, row, frame_legend_fill(frame, "requested", palette_requested, 1), 0,
             fmin(requested, reserved));
    if (reserved > requested)
        add_part(bars, row, frame_legend_fill(frame, "reserved in addition", palette_wasted, 0),
                 requested, reserved);
    return text_format("%s, %s", units_bytes(reserved).text,
                       phrase_factor(ranking_overhead(row)).text);
}

void figure_memory_bars(const struct subject *subject, struct panels panels)
{
    struct bars bars;
    begin(&bars, subject, panels, memory_bar);
    end(&bars, QUANTITY_BYTES, INFINITY, "reserved against requested memory", "memory reserved",
        text_copy("Memory reserved at the peak, and as a multiple of that "
                  "requested. " FIGURE_COUNTED_KEY));
}

static void add_saving(struct bars *bars, const char *name, double now_us, struct estimate saving)
{
    struct frame *frame = &bars->frame;
    const struct row row = {(char *)name};
    const struct estimate after = {now_us - saving.median, now_us - saving.high,
                                   now_us - saving.low};
    const size_t kept = frame_legend_fill(frame, "time that remains", palette_requested, 1);
    if (saving.median > 0)
        add_part(bars, &row, frame_legend_fill(frame, "time saved", palette_wasted, 0),
                 after.median, now_us);
    add_segment(bars, &row, frame->pens[kept - 1], 0,
                saving.median > 0 ? after : (struct estimate){now_us, NAN, NAN});
    add_bar(bars, name, scale_time(after.median));
}

void figure_saving_bars(const struct subject *subject, const struct advice *advice)
{
    struct bars bars;
    begin_empty(&bars, subject,
                (struct panels){subject->stem, &(struct group){0}, 1, NO_AXIS, NO_AXIS, 1});
    add_saving(&bars, "now", advice->length_us, (struct estimate){0});
    FOR_EACH (item, advice->items, advice->change_count)
        add_saving(&bars, item->site, advice->length_us, item->saving);
    if (advice->change_count > 1)
        add_saving(&bars, "all changes together", advice->length_us, advice->total);
    end(&bars, QUANTITY_US, INFINITY, "time now and after each change",
        "run time, without profiler overhead",
        text_copy("The traced run's time now, and after the change at each call site. These are "
                  "estimates from the trace and from benchmarks of its calls. Error bars show the "
                  "range of each estimate."));
}
