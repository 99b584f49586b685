/* What the sweeps of a result show, in the form that the result file keeps. */
#pragma once

#include "record/result.h"

/* Crossovers and break-even points, for `result->findings`. */
cJSON *findings_to_json(const struct result *result);
