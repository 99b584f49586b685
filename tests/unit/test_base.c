#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"
#include "tests/support/unit.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

TEST(quantities_read_well)
{
    assert_string_equal(units_count(1234567).text, "1,234,567");
    assert_string_equal(units_count_of(1, "case").text, "1 case");
    assert_string_equal(units_count_of(1000, "case").text, "1,000 cases");
    assert_string_equal(units_number(9.996).text, "10.0");
    assert_string_equal(units_number(0.9731).text, "0.973");
    assert_string_equal(units_time(999.7).text, "1.00 ms");
    assert_string_equal(units_time(0.85).text, "850 ns");
    assert_string_equal(units_time(NAN).text, "-");
    assert_string_equal(units_bytes(1536).text, "1.5 KiB");
    assert_string_equal(units_exact_bytes(1048577).text, "1 MiB + 1");
    assert_string_equal(units_exact_bytes(4e8).text, "400 MB");
    assert_string_equal(units_exact_bytes(3001).text, "3,001 B");
}

TEST(sizes_stop_at_the_largest)
{
    assert_int_equal(size_add(SIZE_MAX - 1, 2), SIZE_MAX);
    assert_int_equal(size_multiply(GIB * GIB, GIB), SIZE_MAX);
    assert_int_equal(size_round_up(SIZE_MAX - 3, 256), SIZE_MAX);
    assert_int_equal(size_round_up(257, 256), 512);
}

TEST(swapped_letters_find_their_word)
{
    struct nearest nearest = {.typed = "szie"};
    nearest_offer(&nearest, "sizes");
    nearest_offer(&nearest, "size");
    nearest_offer(&nearest, "count");
    assert_string_equal(nearest.word, "size");
}

static void assert_file_holds(const char *path, const char *expected)
{
    struct error error;
    size_t length;
    char *text = file_read(path, KIB, &length, &error);
    assert_string_equal(text, expected);
    free(text);
}

TEST(a_file_changes_only_on_commit_and_its_link_stays)
{
    const char *path = scratch_file("file", "old"), *link = scratch_path("link");
    assert_int_equal(symlink(path, link), 0);
    struct error error;
    struct output output;

    assert_true(output_open(&output, link, &error));
    fputs("lost", output.stream);
    output_abandon(&output);
    assert_file_holds(path, "old");

    assert_true(output_open(&output, link, &error));
    fputs("new", output.stream);
    assert_true(output_commit(&output, &error));
    assert_file_holds(path, "new");
}

TEST(a_link_to_nothing_gets_its_file)
{
    const char *link = scratch_path("latest"), *circle = scratch_path("circle");
    assert_int_equal(symlink("today", link), 0);
    assert_int_equal(symlink("circle", circle), 0);
    struct error error;
    struct output output;

    assert_true(output_open(&output, link, &error));
    fputs("new", output.stream);
    assert_true(output_commit(&output, &error));
    assert_file_holds(scratch_path("today"), "new");

    assert_false(output_open(&output, circle, &error));
    assert_contains(error.text, "symbolic links");
}

TEST(file_errors_name_the_cause)
{
    struct error error;
    struct output output;
    size_t length;
    assert_null(file_read(scratch_file("long", "12345"), 4, &length, &error));
    assert_contains(error.text, "larger than the limit of 4 B");
    assert_false(output_open(&output, scratch_path("long/below"), &error));
    assert_contains(error.text, "Not a directory");

    assert_true(output_open(&output, "/dev/full", &error));
    fputs("text", output.stream);
    assert_false(output_commit(&output, &error));
    assert_contains(error.text, "No space left");
}

static void assert_rejected(const char *typed, const char *ending)
{
    static const char *const words[] = {"count", "size", "to", "to_layout", "size", "threads"};
    struct nearest nearest = {.typed = typed};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        nearest_offer(&nearest, words[i]);
    struct error error;
    nearest_reject(&nearest, "key", &error);
    assert_string_equal(strchr(error.text, ';'), ending);
}

TEST(a_suggestion_is_never_far_fetched)
{
    static const char *const strangers[] = {"align", "stride", "direction", "x", "", "vector"};
    for (size_t i = 0; i < COUNT_OF(strangers); i++)
        assert_rejected(strangers[i], "; expected one of: count, size, to, to_layout, threads");
    assert_rejected("layout", "; did you mean \"to_layout\"?");
    assert_rejected("num_threads", "; did you mean \"threads\"?");
    assert_rejected("Cuont", "; did you mean \"count\"?");

    struct nearest nearest = {.typed = "other"};
    for (int i = 0; i < 1000; i++)
        nearest_offer(&nearest, units_count(i).text);
    assert_contains(nearest.choices, ", 99, 100, ...");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quantities_read_well),
        cmocka_unit_test(sizes_stop_at_the_largest),
        cmocka_unit_test(swapped_letters_find_their_word),
        cmocka_unit_test(a_file_changes_only_on_commit_and_its_link_stays),
        cmocka_unit_test(a_link_to_nothing_gets_its_file),
        cmocka_unit_test(file_errors_name_the_cause),
        cmocka_unit_test(a_suggestion_is_never_far_fetched),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
