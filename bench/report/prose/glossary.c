#include "report/prose/glossary.h"

#include "analysis/pair.h"
#include "base/text.h"
#include "suites/suites.h"

const struct suite *glossary_suite(const char *suite)
{
    for (const struct suite *const *known = suites; *known; known++)
        if (text_equal((*known)->name, suite))
            return *known;
    return NULL;
}

const struct param *glossary_param(const char *suite, const char *name)
{
    const struct suite *known = glossary_suite(suite);
    for (size_t i = 0; known && known->params[i].name; i++)
        if (text_equal(known->params[i].name, name))
            return &known->params[i];
    return NULL;
}

const struct strategy *glossary_strategy(const char *suite, const char *name)
{
    const struct suite *known = glossary_suite(suite);
    for (size_t i = 0; known && known->strategies[i].name; i++)
        if (text_equal(known->strategies[i].name, name))
            return &known->strategies[i];
    return NULL;
}

enum role glossary_role(const struct result_case *c, const struct row *row)
{
    const struct strategy *strategy = glossary_strategy(c->suite, row->name);
    if (strategy)
        return strategy->role;
    const bool is_users = row->summary && !pair_is_base(row);
    return is_users && text_equal(c->suite, "alloc") ? ROLE_ALLOCATOR : ROLE_TECHNIQUE;
}

const struct phase *glossary_phase(const char *suite, const char *name)
{
    const struct suite *known = glossary_suite(suite);
    for (size_t i = 0; known && known->phases[i].name; i++)
        if (text_equal(known->phases[i].name, name))
            return &known->phases[i];
    return NULL;
}
