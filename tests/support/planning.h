/* Plans made from the toy suites. Configs are written with ' for ", to keep the tests readable. */
#pragma once

#include "plan/plan.h"

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* A config of one benchmark of the suite "move". */
#define MOVE(members) "{'benchmarks': [{'suite': 'move', " members "}]}"

/* The configs become the files a.json, b.json and so on; `request` needs no suites or paths.
 * Checks that the plan's own config gives the same plan again. */
struct plan planned(const char *const *configs, struct plan_request request);

/* Compares the ids, set apart by spaces. */
void assert_plans(const char *const *configs, struct plan_request request, const char *ids);
void assert_refused(const char *const *configs, struct plan_request request, const char *message);

/* Compares the names of its strategies, set apart by spaces. */
void assert_runs(const struct plan_case *planned, const char *names);

/* A command line that asks for nothing more. */
extern const struct plan_request as_written;
