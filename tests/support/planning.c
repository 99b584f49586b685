#include "tests/support/planning.h"

#include "base/text.h"
#include "tests/support/toy_suites.h"
#include "tests/support/unit.h"

#include <stdlib.h>

const struct plan_request as_written = {0};

static bool make(struct plan *plan, const char *const *configs, struct plan_request request,
                 struct error *error)
{
    const char *paths[4] = {0};
    for (size_t i = 0; configs[i]; i++) {
        char *text = text_copy(configs[i]), name[] = "a.json";
        for (char *quote = text; (quote = strchr(quote, '\''));)
            *quote = '"';
        name[0] = (char)('a' + i);
        paths[i] = scratch_file(name, text);
        free(text);
    }
    request.suites = toy_suites;
    request.paths = paths;
    return plan_make(plan, &request, error);
}

void assert_runs(const struct plan_case *planned, const char *names)
{
    char *found = NULL;
    for (size_t i = 0; i < planned->strategies.count; i++)
        text_append(&found, "%s%s", i ? " " : "", planned->strategies.items[i]->name);
    assert_string_equal(found, names);
    free(found);
}

static void assert_same_case(const struct plan_case *a, const struct plan_case *b)
{
    assert_string_equal(a->id, b->id);
    assert_true(lineup_equal(a->strategies, b->strategies));
    assert_string_equal(a->benchmark->rank_by, b->benchmark->rank_by);
    assert_near(a->benchmark->stopping.precision, b->benchmark->stopping.precision, 0);
    assert_near(a->benchmark->stopping.max_time_us, b->benchmark->stopping.max_time_us, 0);
    assert_int_equal(a->benchmark->stopping.rounds, b->benchmark->stopping.rounds);
    for (size_t i = 0; a->benchmark->suite->params[i].name; i++) {
        assert_int_equal(a->values[i].number, b->values[i].number);
        assert_int_equal(a->values[i].length, b->values[i].length);
    }
}

struct plan planned(const char *const *configs, struct plan_request request)
{
    struct plan plan, again;
    struct error error;
    if (!make(&plan, configs, request, &error))
        fail_msg("%.300s: %s", configs[0], error.text);
    char *config = cJSON_PrintUnformatted(plan.config);
    if (!make(&again, WORDS(config), as_written, &error))
        fail_msg("%.300s: %s", config, error.text);
    assert_int_equal(again.case_count, plan.case_count);
    for (size_t i = 0; i < plan.case_count; i++)
        assert_same_case(&plan.cases[i], &again.cases[i]);
    plan_free(&again);
    free(config);
    return plan;
}

void assert_plans(const char *const *configs, struct plan_request request, const char *ids)
{
    struct plan plan = planned(configs, request);
    char *found = NULL;
    for (size_t i = 0; i < plan.case_count; i++)
        text_append(&found, "%s%s", i ? " " : "", plan.cases[i].id);
    assert_string_equal(found, ids);
    free(found);
    plan_free(&plan);
}

void assert_refused(const char *const *configs, struct plan_request request, const char *message)
{
    struct plan plan;
    struct error error;
    if (make(&plan, configs, request, &error))
        fail_msg("%.300s was accepted; expected: %s", configs[0], message);
    assert_contains(error.text, message);
}
