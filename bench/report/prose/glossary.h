/* What the suites' tables know of the names in a result. A result may come from another release or
 * hold a plug-in's rows, so each of these is null for a name that is not there. */
#pragma once

#include "plan/suite.h"
#include "result/result.h"

const struct suite *glossary_suite(const char *suite);
const struct param *glossary_param(const char *suite, const char *name);
const struct strategy *glossary_strategy(const char *suite, const char *name);
enum role glossary_role(const struct result_case *c, const struct row *row);
const struct phase *glossary_phase(const char *suite, const char *name);
