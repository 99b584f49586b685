/* Any config is planned or refused, and a plan's own config gives the same rows again. The input's
 * length picks the command line. */
#include "base/memory.h"
#include "base/text.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/planning.h"
#include "tests/support/toy_suites.h"

#include <stdlib.h>

static bool make(struct plan *plan, const void *config, size_t length, struct plan_request request,
                 struct error *error)
{
    request.suites = toy_suites;
    request.paths = WORDS(fuzz_file(config, length));
    return plan_make(plan, &request, error);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    const struct plan_request requests[] = {
        {0},
        {.smoke = true},
        {.sets = WORDS("count=3,4")},
        {.sets = WORDS("sizes=1,2"), .skip = WORDS("*=device*/pack")},
        {.only = WORDS("*1*/split", "*2*")},
    };
    struct plan plan, again;
    struct error error;
    if (!make(&plan, bytes, length, requests[length % COUNT_OF(requests)], &error))
        return 0;

    char *config = cJSON_PrintUnformatted(plan.config);
    if (make(&again, config, strlen(config), requests[0], &error)) {
        fuzz_require(again.case_count == plan.case_count, "another number of cases");
        for (size_t i = 0; i < plan.case_count; i++)
            fuzz_require(text_equal(again.cases[i].id, plan.cases[i].id) &&
                             lineup_equal(again.cases[i].strategies, plan.cases[i].strategies),
                         plan.cases[i].id);
        plan_free(&again);
    } else {
        /* Written case by case, a filtered sweep can be too long to read. */
        fuzz_require(strstr(error.text, "keys and values") != NULL, error.text);
    }
    free(config);
    plan_free(&plan);
    return 0;
}
