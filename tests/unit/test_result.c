#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "tests/support/made_up.h"
#include "tests/support/unit.h"

#include <stdlib.h>

static char *written(const struct result *result)
{
    struct error error;
    size_t length;
    const char *path = scratch_path("written.json");
    assert_true(result_write(result, path, &error));
    return file_read(path, MIB, &length, &error);
}

static char *sample(void)
{
    struct result result = made_up_result();
    struct result_case *c = made_up_case(&result, "copy", "rows/size=256/from=pinned", 1024);
    made_up_ceiling(c, 30);
    made_up_row(c, "split", 300.00049)->outpaced = true;
    row_set_counter(made_up_row(c, "pack", 100), "copies", 1);
    row_set_counter(&c->rows[1], "retained_bytes", NAN);
    row_reject(made_up_row(c, "batch", 1), ROW_SKIPPED, "needs \"12.8\"\n");
    c->verdict.note = text_copy("a note");
    made_up_case(&result, "alloc", "none", 0);
    made_up_decide(&result);
    result.findings = cJSON_Parse("[1]");
    char *text = written(&result);
    result_free(&result);
    return text;
}

/* Reads the sample with the first `old` in it replaced. */
static bool read_edited(struct result *result, const char *old, const char *new,
                        struct error *error)
{
    char *text = sample();
    assert_contains(text, old);
    const char *at = strstr(text, old);
    char *edited = text_format("%.*s%s%s", (int)(at - text), text, new, at + strlen(old));
    const bool read = result_read(result, scratch_file("edited.json", edited), error);
    free(edited);
    free(text);
    return read;
}

TEST(what_is_written_reads_back_the_same)
{
    struct result result;
    struct error error;
    assert_true(read_edited(&result, "\"bytes\":1024", "\"later\":[],\"bytes\":1024", &error));
    const struct result_case *c = &result.cases[0];
    assert_int_equal(case_param(c, "size")->unit, UNIT_BYTES);
    assert_string_equal(case_param(c, "from")->text, "pinned");
    assert_near(row_median(case_row(c, "split"), "time"), 300, 0);
    assert_near(row_median(c->ceiling, "event"), 30, 0);
    assert_string_equal(case_row(c, "batch")->reason, "needs \"12.8\"\n");
    assert_string_equal(c->verdict.repeated.names[0], "pack");
    assert_null(result.cases[1].ceiling);

    char *first = sample(), *second = written(&result);
    assert_string_equal(first, second);
    free(first);
    free(second);
    result_free(&result);
}

TEST(a_bad_file_is_refused_with_the_place_and_the_cause)
{
    static const struct {
        const char *old, *new, *cause;
    } edits[] = {
        {"[1]}", "[1", "edited.json: line"},
        {"gpubench-result", "other", "edited.json: not a gpubench result"},
        {"\"version\":1", "\"version\":2", "newer gpubench: its format is version 2"},
        {"\"version\":1", "\"version\":\"1\"", "version: must be 1"},
        {"\"gpu\":", "\"card\":", "environment: \"gpu\" is missing"},
        {"00:00Z", "00:00 or so", "environment: date: must look like"},
        {"\"labels\":{}", "\"labels\":{\"a\":1}", "labels: must be an object of texts"},
        {"\"id\":\"none\"", "\"id\":\"rows/size=256/from=pinned\"", "two cases have the id"},
        {"\"size\":256", "\"size\":[]", "cases[0]: params.size"},
        {"\"size\":\"bytes\"", "\"size\":\"byte\"", "did you mean \"bytes\""},
        {"\"name\":\"pack\"", "\"name\":\"split\"", "strategies[1]: two strategies"},
        {"\"name\":\"pack\"", "\"name\":\"a/b\"", "slash"},
        {"\"status\":\"ok\"", "\"status\":\"fine\"", "unknown status"},
        {"\"rounds\":[300,", "\"rounds\":[-1,", "strategies[0]: us.time: every round: must be"},
        {"\"rounds\":[300,", "\"rounds\":[],\"x\":[", "has no rounds"},
        {"\"median\":30,", "\"median\":null,", "ceiling: us.time: median: must be"},
        {"\"time\":{\"median\":100", "\"tim\":{\"median\":100", "\"time\" is missing"},
        {"\"copies\":1", "\"copies\":1e300", "counters.copies"},
        {"\"winners\":[\"pack\"]", "\"winners\":[1]", "verdict: winners: must be a list of texts"},
    };
    for (size_t i = 0; i < COUNT_OF(edits); i++) {
        struct result result;
        struct error error;
        assert_false(read_edited(&result, edits[i].old, edits[i].new, &error));
        assert_contains(error.text, edits[i].cause);
    }
}

TEST(a_verdict_on_a_row_that_is_gone_is_dropped)
{
    struct result result;
    struct error error;
    assert_true(read_edited(&result, "\"name\":\"pack\"", "\"name\":\"other\"", &error));
    assert_int_equal(result.cases[0].verdict.repeated.count, 0);
    assert_true(isnan(result.cases[0].verdict.speedup.median));
    result_free(&result);
}

TEST(a_label_that_is_not_utf8_does_not_spoil_the_file)
{
    struct result result = made_up_result();
    struct error error;
    made_up_environment(&result, "labels", "{\"branch\": \"caf\xE9 \xC3\xA9 \xED\xA0\x80 \xC3\"}");
    const char *path = scratch_path("label.json");
    assert_true(result_write(&result, path, &error));
    result_free(&result);
    assert_true(result_read(&result, path, &error));
    assert_string_equal(result_label(&result, "branch"), "caf? \xC3\xA9 ??? ?");
    result_free(&result);
}

TEST(dates_count_from_1970_in_any_zone)
{
    struct result result = made_up_result();
    assert_near(result_seconds(&result), 1767225600, 0);
    made_up_environment(&result, "date", "\"2026-01-01T02:00:00.5+02:00\"");
    assert_near(result_seconds(&result), 1767225600.5, 0);
    result_free(&result);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_written_reads_back_the_same),
        cmocka_unit_test(a_bad_file_is_refused_with_the_place_and_the_cause),
        cmocka_unit_test(a_verdict_on_a_row_that_is_gone_is_dropped),
        cmocka_unit_test(a_label_that_is_not_utf8_does_not_spoil_the_file),
        cmocka_unit_test(dates_count_from_1970_in_any_zone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
