#include "suites/copy/stores.h"
#include "tests/support/unit.h"

/* The choice after uses that take these times, the first of them cold and ten times as slow. */
static struct store_trials after_trials(double plain_us, double streaming_us)
{
    struct store_trials trials = {0};
    for (size_t use = 0; use < 4; use++)
        stores_note(&trials, (stores_stream(&trials) ? streaming_us : plain_us) * (use ? 1 : 10));
    return trials;
}

TEST(the_faster_kind_of_store_is_kept)
{
    struct store_trials trials = after_trials(200, 100);
    assert_true(stores_stream(&trials));
    trials = after_trials(100, 200);
    assert_false(stores_stream(&trials));

    stores_note(&trials, 1000);
    assert_false(stores_stream(&trials));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_faster_kind_of_store_is_kept)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
