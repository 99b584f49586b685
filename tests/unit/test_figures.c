#include "base/memory.h"
#include "base/text.h"
#include "report/figures/scale.h"
#include "report/site/report.h"
#include "suites/suites.h"
#include "tests/support/made_up.h"
#include "tests/support/showcase.h"
#include "tests/support/unit.h"

#include <stdlib.h>

/* The figures as they are laid out, without drawing them. Frees the result. */
static struct report laid_out(struct result result, bool grey)
{
    struct report report = {.gallery.style = {STYLE_USUAL_PIXELS, grey}};
    struct error error;
    assert_true(result_write(&result, scratch_path("r.json"), &error));
    result_free(&result);
    assert_true(report_read(&report, scratch_path("r.json"), &error));
    report_prepare(&report, false);
    return report;
}

static const struct figure *figure_named(const struct report *report, const char *name)
{
    FOR_EACH (figure, report->gallery.figures, report->gallery.count)
        if (text_equal(figure->name, name))
            return figure;
    return NULL;
}

static void assert_label(const struct report *report, const char *name, const char *label)
{
    char *quoted = text_format("\"%s\"", label);
    assert_non_null(figure_named(report, name));
    assert_contains(figure_named(report, name)->plot.labels_text, quoted);
    free(quoted);
}

static size_t occurrences(const char *text, const char *part)
{
    size_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

TEST(figures_follow_from_the_shape_of_the_sweep)
{
    static const char *const labels[][2] = {
        {"one-time", "39.3 µs, 77.1x"},
        {"one-time", "9.03 ms, 2.98x slower"},
        {"line-time", "line: time by number of pieces"},
        {"line-time", "→ kernel"},
        {"line-time", "100 µs"},
        {"line-bandwidth", "ceiling"},
        {"grid-winners", "kernel, register"},
        {"grid-winners", "326x"},
        {"grid-winners", "piece size"},
        {"cube-winners", "from=pinned"},
        {"words-time", "from=device, to=pinned"},
        {"sizes-memory", "1 MiB + 1"},
        {"shapes-phases", "download"},
    };
    struct report report = laid_out(showcase_result(), false);
    for (size_t i = 0; i < COUNT_OF(labels); i++)
        assert_label(&report, labels[i][0], labels[i][1]);
    assert_null(figure_named(&report, "sizes-bandwidth"));
    assert_null(figure_named(&report, "nothing-time"));
    assert_string_equal(
        figure_named(&report, "one-time")->caption,
        "one: time, and speed-up over the baseline (count=1,000, size=1 KiB). Made-up GPU; 8 "
        "rounds. "
        "Times are medians; lower is better. Error bars are 95% confidence intervals of the "
        "median. "
        "The ceiling is a plain copy of the same bytes, timed in the same rounds. Not measured: 2d "
        "(the pieces lie at no fixed stride).");
    report_free(&report);
}

TEST(the_map_marks_a_strategy_without_a_rival)
{
    struct report report = laid_out(showcase_rivalled_from(1, 4), false);
    assert_label(&report, "b-winners", "alone");
    assert_label(&report, "b-winners", "2.00x");
    report_free(&report);
}

TEST(a_stack_is_as_long_as_its_time)
{
    struct result result = made_up_result();
    struct result_case *c = made_up_case(&result, "alloc", "b", 1024);
    for (int slow = 0; slow < 2; slow++) {
        struct row *row = made_up_row(c, slow ? "separate" : "cached", slow ? 600 : 6);
        made_up_series(row, "alloc", slow ? 300 : 3);
        made_up_series(row, "free", slow ? 300 : 3);
    }
    made_up_decide(&result);
    struct report report = laid_out(result, false);
    assert_contains(figure_named(&report, "b-phases")->plot.data_text, " 3 6 nan nan # cached");
    assert_contains(figure_named(&report, "b-phases")->plot.data_text, " 300 600 nan nan # sep");
    report_free(&report);
}

TEST(a_panel_has_only_its_own_levels)
{
    static const char *const ids[] = {"b/count=1/run=1", "b/count=1/run=7",  "b/count=2/run=1",
                                      "b/count=2/run=7", "b/count=2/run=49", "b/count=2/run=343"};
    struct result result = made_up_result();
    for (size_t i = 0; i < COUNT_OF(ids); i++)
        made_up_row(made_up_case(&result, "copy", ids[i], 1024), "split", 10);
    made_up_decide(&result);
    struct report report = laid_out(result, false);
    const struct figure *figure = figure_named(&report, "b-time");
    assert_int_equal(occurrences(figure->plot.labels_text, "\"7\""), 2);
    assert_int_equal(occurrences(figure->plot.labels_text, "\"343\""), 1);
    assert_contains(figure->plot.data_text, "1.00000 7 10 ");
    report_free(&report);
}

TEST(a_stall_is_named_where_the_name_is_clearly_its_own)
{
    struct result result = made_up_result();
    struct result_case *c = made_up_case(&result, "copy", "b", 1024);
    made_up_series(made_up_row(c, "kernel", 100), "stall", 90);
    made_up_series(made_up_row(c, "split", 900), "stall", -3);
    made_up_series(made_up_row(c, "graph", 900), "stall", -3);
    made_up_decide(&result);
    struct report report = laid_out(result, false);
    const struct figure *figure = report.gallery.figures;
    assert_string_equal(figure->name, "b-stall");
    assert_int_equal(occurrences(figure->plot.labels_text, "\"kernel\""), 2);
    assert_int_equal(occurrences(figure->plot.labels_text, "\"split\""), 1);
    assert_label(&report, "b-stall", "split, graph");
    report_free(&report);
}

TEST(crowded_stalls_are_named_at_the_end_of_a_line)
{
    static const char *const names[] = {"boxes", "gentle", "batch", "split", "graph"};
    struct result result = made_up_result();
    struct result_case *c = made_up_case(&result, "copy", "b", 1024);
    made_up_series(made_up_row(c, "auto", 1000), "stall", 900);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        made_up_series(made_up_row(c, names[i], 1000 + 40 * (double)i), "stall", 10);
    made_up_decide(&result);
    struct report report = laid_out(result, false);
    const char *labels = figure_named(&report, "b-stall")->plot.labels_text;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_int_equal(occurrences(labels, names[i]), 2); /* with the legend's */
    assert_contains(labels, "set arrow");
    report_free(&report);
}

/* All of the suite's strategies, then so many pairs of a plug-in's. */
static struct result crowded(const struct suite *suite, size_t pairs)
{
    struct result result = made_up_result();
    struct result_case *c = made_up_case(&result, suite->name, "b", 1024);
    for (const struct strategy *strategy = suite->strategies; strategy->name; strategy++)
        made_up_row(c, strategy->name, 10);
    for (size_t i = 0; i < 2 * pairs; i++) {
        char *name = text_format("mine-%zu%s", i / 2, i % 2 ? "" : "@base");
        made_up_row(c, name, 10);
        free(name);
    }
    return result;
}

/* Calls `check` with the pens of every two rows, as a figure in that style has them. */
static void for_all_pairs(struct result result, bool grey, void (*check)(struct pen, struct pen))
{
    const struct palette palette = palette_of(&result);
    struct sweep sweep = sweep_of(&result, 0, 1);
    struct gallery gallery = {.style = {STYLE_USUAL_PIXELS, grey}};
    const struct subject subject = {&gallery, &sweep, &palette, "b", NULL, "", ""};
    struct frame frame;
    frame_begin(&frame, &subject,
                (struct panels){"b", &(struct group){"", &(size_t){0}, 1}, 1, NO_AXIS, NO_AXIS},
                "lines", 1);
    for (size_t i = 0; i < sweep.strategies.count; i++) {
        assert_int_equal(frame_legend_strategy(&frame, sweep.strategies.items[i], true), i + 1);
        for (size_t j = 0; j < i; j++)
            check(frame.pens[i], frame.pens[j]);
    }
    frame_lay_out(&frame, "time");
    frame_end(&frame, "");
    gallery_free(&gallery);
    sweep_free(&sweep);
    free(palette.entries);
    result_free(&result);
}

static void differ_in_colour(struct pen a, struct pen b)
{
    assert_true(!text_equal(a.colour, b.colour) || (a.dash != b.dash && a.marker != b.marker));
}

static void differ_somehow(struct pen a, struct pen b)
{
    assert_true(!text_equal(a.colour, b.colour) || a.dash != b.dash || a.marker != b.marker);
}

/* As points do, which have no dashes. */
static void differ_in_marker_or_shade(struct pen a, struct pen b)
{
    assert_true(!text_equal(a.colour, b.colour) || a.marker != b.marker);
}

static void differ_in_dash(struct pen a, struct pen b)
{
    assert_int_not_equal(a.dash, b.dash);
}

TEST(no_two_strategies_look_alike)
{
    for (const struct suite *const *suite = suites; *suite; suite++) {
        for_all_pairs(crowded(*suite, 2), false, differ_in_colour);
        for_all_pairs(crowded(*suite, 40), false, differ_somehow);
        for_all_pairs(crowded(*suite, 40), true, differ_somehow);
        for_all_pairs(crowded(*suite, 2), true, differ_in_marker_or_shade);
    }
    for_all_pairs(crowded(&layout_suite, 0), true, differ_in_dash);
}

TEST(two_builds_share_a_colour)
{
    struct result result = crowded(&copy_suite, 1);
    const struct palette palette = palette_of(&result);
    const struct pen mine = palette_strategy(&palette, "copy", "mine-0");
    const struct pen base = palette_strategy(&palette, "copy", "mine-0@base");
    assert_string_equal(mine.colour, base.colour);
    assert_true(!mine.dash && base.dash);
    free(palette.entries);
    result_free(&result);
}

TEST(a_width_is_read_as_people_type_it)
{
    static const char *const good[] = {"254mm", " 254 MM ", "25.4cm", "10in", "720 pt"};
    static const char *const bad[] = {"",    "85",    "mm",    "85px", "8,5cm",
                                      "9mm", "-85mm", "nanmm", "1e9in"};
    struct error error;
    for (size_t i = 0; i < COUNT_OF(good); i++) {
        struct style style = {0};
        assert_true(style_read_width(&style, good[i], &error));
        assert_near(style.pixels, 960, 1e-9);
    }
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_false(style_read_width(&(struct style){0}, bad[i], &error));
}

static void assert_lines(const char *text, const char *longest, size_t most, const char *expected)
{
    struct block block = typeset(text, FACE_PLAIN, typeset_width(longest, FACE_PLAIN), most);
    char *lines = text_copy("");
    for (size_t i = 0; i < block.count; i++)
        text_append(&lines, "%s|", block.lines[i]);
    assert_string_equal(lines, expected);
    free(lines);
    block_free(&block);
}

TEST(lines_break_where_they_read_best)
{
    assert_lines("gap=0, size=4 KiB", "gap=0, size=4 K", 3, "gap=0,|size=4 KiB|");
    assert_lines("managed-prefetch", "managed-pre", 3, "managed-|prefetch|");
    assert_lines("mine@base", "mine@b", 3, "mine|@base|");
    assert_lines("中文中文中文", "中文", 2, "中文|中...|");
    assert_lines("ab", "", 3, "a|b|");
}

TEST(a_scale_with_negative_values_is_linear)
{
    struct span span = {0};
    span_add(&span, 1000);
    span_add_estimate(&span, (struct estimate){1, -300, 2});
    struct ruler ruler = scale_values(span, QUANTITY_US, 8, 8, "stall");
    assert_true(!ruler.logarithmic && ruler.low < -300 && ruler.high > 1000);
    assert_string_equal(ruler.ticks[0].label, "-200 µs");
    assert_string_equal(ruler.ticks[1].label, "0");
    ruler_free(&ruler);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(figures_follow_from_the_shape_of_the_sweep),
        cmocka_unit_test(the_map_marks_a_strategy_without_a_rival),
        cmocka_unit_test(a_stack_is_as_long_as_its_time),
        cmocka_unit_test(a_panel_has_only_its_own_levels),
        cmocka_unit_test(a_stall_is_named_where_the_name_is_clearly_its_own),
        cmocka_unit_test(crowded_stalls_are_named_at_the_end_of_a_line),
        cmocka_unit_test(no_two_strategies_look_alike),
        cmocka_unit_test(two_builds_share_a_colour),
        cmocka_unit_test(a_width_is_read_as_people_type_it),
        cmocka_unit_test(lines_break_where_they_read_best),
        cmocka_unit_test(a_scale_with_negative_values_is_linear),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
