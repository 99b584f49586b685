/* Stalls and processor time, from the rounds to verdicts, files, tables and sentences. */
#include "analysis/verdict.h"
#include "base/memory.h"
#include "report/export/export.h"
#include "report/tables/terminal.h"
#include "tests/support/made_up.h"
#include "tests/support/unit.h"

#include <stdlib.h>
#include <string.h>

struct way {
    const char *name;
    double time_us, stall_us, cores;
};

static const struct way ways[] = {
    {"split", 20000, -30, 1},
    {"pipeline", 6000, 5000, 15},
    {"kernel", 7400, 900, 1},
    {"batch", 7600, 0, 1},
};

static struct result_case *add_case(struct result *result, const char *id, const char *rank_by)
{
    struct result_case *c = made_up_case(result, "copy", id, 1 << 28);
    free(c->rank_by);
    c->rank_by = strdup(rank_by);
    FOR_EACH (way, ways, COUNT_OF(ways)) {
        struct row *row = made_up_row(c, way->name, way->time_us);
        made_up_series(row, "stall", way->stall_us);
        made_up_series(row, "cpu", way->cores * way->time_us);
    }
    made_up_series(made_up_ceiling(c, 5900), "stall", 10);
    return c;
}

/* As it is after a round trip through a file. */
static struct result result_of(const char *rank_by, size_t cases)
{
    struct result made = made_up_result(), read;
    struct error error;
    for (size_t i = 0; i < cases; i++)
        add_case(&made, i ? "kv/count=2" : "kv/count=1", rank_by);
    made_up_decide(&made);
    const char *path = scratch_path("result.json");
    assert_true(result_write(&made, path, &error));
    assert_true(result_read(&read, path, &error));
    result_free(&made);
    return read;
}

/* With every run of white space as one space, since the terminal wraps lines. */
static char *text_of(const struct result *result, exporter *export)
{
    char *text;
    size_t length, kept = 0;
    FILE *stream = open_memstream(&text, &length);
    if (export)
        assert_true(
            export(stream, &(struct export_file){"run.json", *result}, 1, &(struct error){0}));
    else
        terminal_benchmark(stream, result, 0, result->case_count);
    fclose(stream);
    for (size_t i = 0; i <= length; i++) {
        const bool space = text[i] && strchr(" \t\n", text[i]);
        if (!space || (kept && text[kept - 1] != ' '))
            text[kept++] = (char)(space ? ' ' : text[i]);
    }
    return text;
}

static void expect_text(const char *rank_by, size_t cases, exporter *export,
                        const char *const *parts)
{
    struct result result = result_of(rank_by, cases);
    char *text = text_of(&result, export);
    for (; *parts; parts++)
        assert_contains(text, *parts);
    free(text);
    result_free(&result);
}
#define PARTS(...) ((const char *const[]){__VA_ARGS__, NULL})

TEST(the_gentlest_stalls_least_however_slow_it_is)
{
    struct result result = result_of("time", 1);
    struct result_case *c = result.cases;
    assert_near(row_median(c->rows, "stall"), -30, 1e-9);
    assert_string_equal(c->verdict.repeated.names[0], "pipeline");
    assert_int_equal(c->verdict.gentle.count, 1);
    assert_string_equal(c->verdict.gentle.names[0], "batch"); /* ties with split, and is faster */

    made_up_series(&c->rows[3], "stall", 400);
    made_up_decide(&result);
    assert_int_equal(c->verdict.gentle.count, 1);
    assert_string_equal(c->verdict.gentle.names[0], "split");

    char *text = text_of(&result, NULL);
    assert_contains(text, "for `pipeline`, but it takes 3.33x as long. As a compromise, `batch` "
                          "stalls them by 400 us "
                          "and takes 1.27x as long as the winner.");
    free(text);
    result_free(&result);
}

TEST(stalls_differ_only_by_a_share_of_the_plain_copy)
{
    struct result result = result_of("stall", 1);
    struct result_case *c = result.cases;
    assert_int_equal(c->verdict.repeated.count, 2);
    assert_string_equal(c->verdict.repeated.names[0], "split");
    assert_string_equal(c->verdict.repeated.names[1], "batch");
    assert_true(c->verdict.precise);
    assert_true(isnan(c->verdict.speedup.median));
    assert_false(verdict_hopeless(c, &c->rows[2]));

    made_up_series(&c->rows[3], "stall", 100); /* 130 us is over 2% of 5.9 ms */
    made_up_decide(&result);
    assert_int_equal(c->verdict.repeated.count, 1);
    result_free(&result);
}

TEST(no_other_series_may_be_negative_in_a_file)
{
    struct result made = made_up_result(), read;
    struct error error;
    made_up_series(add_case(&made, "kv", "time")->rows, "cpu", -1);
    made_up_decide(&made);
    const char *path = scratch_path("result.json");
    assert_true(result_write(&made, path, &error));
    assert_false(result_read(&read, path, &error));
    assert_contains(error.text, "us.cpu: median: must be a number from 0");
    result_free(&made);
}

TEST(tables_and_sentences_tell_of_stalls_and_cores)
{
    expect_text("time", 1, NULL,
                PARTS("stall cores", "5.00 ms 15.0", "-30.0 us",
                      ("Concurrent kernels are stalled least by `batch`: 0 ns, against 5.00 ms for "
                       "`pipeline`,"),
                      "but it takes 1.27x as long.", "`pipeline` keeps 15 CPU cores busy."));
    expect_text("time", 2, NULL,
                PARTS("least stall", "batch 0 ns",
                      ("stalled least by `batch` in every case (up to 0 ns, taking up to 1.27x the "
                       "winner's time)."),
                      "`pipeline` keeps up to 15 CPU cores busy where it wins."));
    expect_text("stall", 1, NULL,
                PARTS("split -30.0 us ±120 ns 20.0 ms", "`split` and `batch` tie."));
    expect_text("cpu", 1, NULL, PARTS("On cpu time, `kernel` wins"));
}

TEST(every_export_carries_both_series)
{
    expect_text("time", 1, export_csv, PARTS("\"stall_us\"", "\"cpu_us\"", ",-30,", ",90000,"));
    expect_text("time", 1, export_gbench,
                PARTS("\"real_time\":6000,\"cpu_time\":90000,\"stall\":5000,"));
    expect_text("stall", 1, export_github, PARTS("\"value\":-30,\"range\":\"± 0.120\""));
    expect_text("stall", 1, export_bencher, PARTS("\"value\":-30000,\"lower_value\":-30120"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_gentlest_stalls_least_however_slow_it_is),
        cmocka_unit_test(stalls_differ_only_by_a_share_of_the_plain_copy),
        cmocka_unit_test(no_other_series_may_be_negative_in_a_file),
        cmocka_unit_test(tables_and_sentences_tell_of_stalls_and_cores),
        cmocka_unit_test(every_export_carries_both_series),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
