/* Small runs of a case with many pieces, to find strategies that would take many seconds an
 * iteration. */
#pragma once

#include "measure/harness.h"
#include "plan/plan.h"
#include "result/result.h"

/* Skips the rows of `c` whose one iteration would take too long, and fails one that ends the
 * context. */
void pilot_screen(const struct harness *harness, const struct plan_case *planned, uint64_t seed,
                  struct result_case *c);
