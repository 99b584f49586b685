/* A planned case as the result file names it, before anything is measured. */
#pragma once

#include "plan/plan.h"
#include "result/result.h"

/* Gives `c` its names and parameters, and an empty row for each strategy and for any ceiling. */
void blank_case_make(struct result_case *c, const struct plan_case *planned);
