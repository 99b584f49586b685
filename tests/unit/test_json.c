#include "base/json.h"
#include "base/memory.h"
#include "base/text.h"
#include "tests/support/unit.h"

#include <stdlib.h>

static struct error error;

static cJSON *parse_bytes(const char *bytes, size_t length)
{
    char *text = memcpy(memory_new(length + 1, 1), bytes, length);
    cJSON *root = json_parse(text, length, &error);
    free(text);
    return root;
}

static void assert_reads_as(const char *text, const char *expected)
{
    cJSON *root = parse_bytes(text, strlen(text));
    if (!root)
        fail_msg("%s: %s", text, error.text);
    char *printed = cJSON_PrintUnformatted(root);
    assert_string_equal(printed, expected);
    free(printed);
    cJSON_Delete(root);
}

TEST(what_people_write_is_read)
{
    assert_reads_as("\xEF\xBB\xBF{\"a\": [1, 2,],}", "{\"a\":[1,2]}");
    assert_reads_as("// é\r[1, /* , */ 2, // ]\r\n] // end", "[1,2]");
    assert_reads_as("[\"// /* ,]\", {}, [], [[]], null, true]",
                    "[\"// /* ,]\",{},[],[[]],null,true]");
    assert_reads_as("[1e6, 12.0, -0.5E+1, 0]", "[1000000,12,-5,0]");
    assert_reads_as("\"\\u00e9\\ud83d\\ude00é\\\\\"", "\"é😀é\\\\\"");
    assert_reads_as("[{\"a\": 1}, {\"a\": {\"a\": 2}}]", "[{\"a\":1},{\"a\":{\"a\":2}}]");
}

TEST(faults_are_named_with_their_place)
{
    static const char *const faults[][2] = {
        {" \n", "empty"},
        {"{} {}", "line 1, column 4: text after the end"},
        {"[1\r\n2]", "line 2, column 1: expected \",\" or \"]\""},
        {"[\r\r/* é */ x]", "line 3, column 9: expected a value"},
        {"[,]", "column 2: expected a value"},
        {"[1,,]", "column 4: expected a value"},
        {"[1}", "column 3: expected"},
        {"{a: 1}", "column 2: expected a key"},
        {"{\"a\" 1}", "column 6: expected \":\""},
        {"{\"a\": [1", "column 9: the text ends too early"},
        {"[1] /* ", "column 5: this comment is not closed"},
        {"[\"a\nb\"]", "the line ends inside quotes"},
        {"[\"a\tb\"]", "a control character"},
        {"[1e999]", "out of range"},
        {"[1e-999]", "out of range"},
        {"[1,000]", "column 4: a number starts with a zero"},
        {"[1.]", "not a valid number"},
        {"[4KiB]", "a number with a unit goes in double quotes"},
        {"[1234567890123456789012345678901234567890123456789012345678901234]", "too many digits"},
        {"\"a\\u0000\"", "an escaped NUL"},
        {"\"\\u12\"", "not a valid escape"},
        {"\"\\ud83d\"", "not a valid escape"},
        {"\"\\ude00\"", "not a valid escape"},
        {"\"caf\xE9\"", "column 5: not valid UTF-8"},
        {"\"\xC0\x80\"", "not valid UTF-8"},
        {"\"\xED\xA0\x80\"", "not valid UTF-8"},
        {"{\"a\": 1, \"\\u0061\": 2}", "top level: the key \"a\" is repeated"},
        {"{\"a\": [0, {\"b\": {\"c\": 1, \"d\": 2, \"c\": 3}}]}", "a[1].b: the key \"c\""},
    };
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        assert_null(parse_bytes(faults[i][0], strlen(faults[i][0])));
        assert_contains(error.text, faults[i][1]);
    }
    assert_null(parse_bytes("[1, 2]\0", 7));
    assert_contains(error.text, "column 7: a NUL byte");
    assert_null(parse_bytes("\xFF\xFE[\0]\0", 6));
    assert_contains(error.text, "UTF-16");
    assert_null(parse_bytes("[\0]\0", 4));
    assert_contains(error.text, "UTF-16");
}

TEST(nesting_has_a_limit)
{
    enum { DEPTH = JSON_MAX_DEPTH + 1 };
    char text[2 * DEPTH + 1];
    memset(text, '[', DEPTH);
    text[DEPTH] = '0';
    memset(text + DEPTH + 1, ']', DEPTH);
    assert_null(parse_bytes(text, sizeof text));
    assert_contains(error.text, "limit of 64 levels");

    cJSON *deepest = parse_bytes(text + 1, sizeof text - 2);
    assert_non_null(deepest);
    cJSON_Delete(deepest);
}

TEST(texts_share_a_budget)
{
    struct json_budget budget = {.limit = 5};
    cJSON_Delete(json_parse_within((char[]){"{\"a\":1,}"}, 8, &budget, &error));
    assert_int_equal(budget.used, 3);
    assert_null(json_parse_within((char[]){"[1,2]"}, 5, &budget, &error));
    assert_contains(error.text, "column 4: more than the limit of 5 keys and values");
}

TEST(errors_name_the_file)
{
    assert_null(json_read(scratch_file("cut.json", "[1"), KIB, &error));
    assert_contains(error.text, "cut.json: line 1, column 3");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_people_write_is_read),
        cmocka_unit_test(faults_are_named_with_their_place),
        cmocka_unit_test(nesting_has_a_limit),
        cmocka_unit_test(texts_share_a_budget),
        cmocka_unit_test(errors_name_the_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
