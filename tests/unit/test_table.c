#include "report/figures/gallery.h"
#include "report/markup/escape.h"
#include "report/markup/glyph.h"
#include "report/markup/table.h"
#include "tests/support/unit.h"

#include <stdlib.h>
#include <string.h>

static void assert_escaped(void (*escape)(FILE *, const char *), const char *text,
                           const char *expected)
{
    char written[256] = "";
    FILE *stream = fmemopen(written, sizeof written, "w");
    escape(stream, text);
    fclose(stream);
    assert_string_equal(written, expected);
}

TEST(controls_and_stray_bytes_are_replaced)
{
    assert_escaped(escape_plain, "a\033[2J\n\xC2\x9B|中", "a [2J  |中");
    assert_escaped(escape_plain, "\xFF|\xE4\xB8|\xEF\xBF\xBF", "\uFFFD|\uFFFD\uFFFD|\uFFFD");
}

TEST(markup_stays_text)
{
    assert_escaped(escape_xml, "<a b='&\">", "&lt;a b=&#39;&amp;&quot;&gt;");
    assert_escaped(escape_markdown, "|`a`_<b>[c]\n#", "\\|\\`a\\`\\_\\<b\\>\\[c\\] \\#");
    assert_escaped(escape_markdown, "    - item", "\\- item");
    assert_escaped(escape_markdown, "12. item", "12\\. item");
    assert_escaped(escape_markdown, "-1.5 us", "-1.5 us");
    assert_escaped(escape_gnuplot, "`a`\"12 \\\n", "\"\\140a\\140\\042\\061\\062 \\134 \"");
}

TEST(width_is_counted_in_columns)
{
    assert_int_equal(glyph_columns("a中e\u0301"), 4);
}

TEST(an_id_is_broken_after_a_slash)
{
    const char *rest = "rows/count=10/size=256/split";
    char *line = glyph_line(&rest, 22);
    assert_string_equal(line, "rows/count=10/");
    assert_string_equal(rest, "size=256/split");
    free(line);
}

static void assert_named(const char *text, const char *expected)
{
    struct gallery gallery = {0};
    assert_string_equal(gallery_stem(&gallery, text), expected);
    gallery_free(&gallery);
}

TEST(a_file_name_is_plain_and_keeps_both_ends)
{
    assert_named("../Rows: 中 up!", "rows-up");
    assert_named("中", "figure");
    assert_named("bulk-down/count=32/size=1048576/from=device/to=pinned/to_layout=strided/kernel",
                 "bulk-down-count-32-size-1048576-fro-to-layout-strided-kernel");
}

static void assert_table(const struct table *table, enum markup markup, const char *expected)
{
    char written[1024] = "";
    FILE *stream = fmemopen(written, sizeof written, "w");
    table_write(table, stream, markup);
    fclose(stream);
    assert_string_equal(written, expected);
}

TEST(one_table_serves_every_medium)
{
    struct table table = {0};
    table_column(&table, "name", ALIGN_LEFT, 0);
    table_column(&table, "empty", ALIGN_LEFT, 0);
    table_column(&table, "time", ALIGN_RIGHT, 0);
    assert_table(&table, MARKUP_HTML, "");
    table_cell(&table, TONE_GOOD, "中文|<");
    table_skip(&table, 1);
    table_cell(&table, TONE_PLAIN, "%d", 7);

    assert_table(&table, MARKUP_TERMINAL, "  name    time\n  中文|<     7\n");
    assert_table(&table, MARKUP_MARKDOWN, "| name | time |\n|---|--:|\n| **中文\\|\\<** | 7 |\n");
    assert_table(
        &table, MARKUP_HTML,
        "<div class=\"table\"><table>\n<tr><th><span class=\"faint\">name</span></th>"
        "<th class=\"right\"><span class=\"faint\">time</span></th></tr>\n"
        "<tr><td><span class=\"good\">中文|&lt;</span></td><td class=\"right\">7</td></tr>\n"
        "</table></div>\n");
    table_free(&table);
}

TEST(a_wide_table_drops_spare_columns_and_then_wraps)
{
    struct table table = {0};
    table_column(&table, "a", ALIGN_LEFT, 0);
    table_column(&table, "spare", ALIGN_LEFT, 1);
    table_column(&table, "b", ALIGN_LEFT, 0);
    table_cell(&table, TONE_PLAIN, "%048d", 1);
    table_cell(&table, TONE_PLAIN, "gone");
    table_cell(&table, TONE_PLAIN, "%045d wrapped", 2);

    char expected[512];
    snprintf(expected, sizeof expected, "  %-48s  b\n  %048d  %045d\n%52swrapped\n", "a", 1, 2, "");
    assert_table(&table, MARKUP_TERMINAL, expected);
    table_free(&table);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(controls_and_stray_bytes_are_replaced),
        cmocka_unit_test(markup_stays_text),
        cmocka_unit_test(width_is_counted_in_columns),
        cmocka_unit_test(an_id_is_broken_after_a_slash),
        cmocka_unit_test(a_file_name_is_plain_and_keeps_both_ends),
        cmocka_unit_test(one_table_serves_every_medium),
        cmocka_unit_test(a_wide_table_drops_spare_columns_and_then_wraps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
