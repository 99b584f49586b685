/* The advice for a benchmark that came from no trace: what to call, to do as its winner does. */
#pragma once

#include "result/result.h"

/* For the caller to free. Null if the baseline or a plug-in wins in most cases. */
char *advise_winner(const struct result_case *cases, size_t count);
