/* The pass over a text that json_parse makes before cJSON sees it. */
#pragma once

#include "base/json.h"

/* Checks the grammar, the encoding and the limits, and turns a byte-order mark, comments and
 * trailing commas into spaces. What is left is standard JSON that cJSON reads without loss. */
bool json_syntax_clean(char *text, size_t length, struct json_budget *budget, struct error *error);
