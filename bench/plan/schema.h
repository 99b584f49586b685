/* The JSON Schema (draft 7) of a config, made from the tables that the reader uses. It knows each
 * keyword in one spelling only, and leaves the rules that join several values to the reader. */
#pragma once

#include "plan/suite.h"

#include <cJSON.h>

/* For the caller to delete. */
cJSON *schema_make(const struct suite *const *suites);
