/* One case of a result file. For read.c only. */
#pragma once

#include "result/result.h"

/* `c` starts zeroed, and is the caller's to free even on failure. */
bool read_case(struct result_case *c, const cJSON *json, struct error *error);
