/* Results with made-up times, for tests of what reads them. A pointer that these functions return
 * is valid until the next case or row is added to the same owner. */
#pragma once

#include "result/result.h"

enum { MADE_UP_ROUNDS = 8 };

/* Complete, with no cases, on a GPU named "Made-up GPU". */
struct result made_up_result(void);

/* Replaces a member of the environment with the value written as JSON. */
void made_up_environment(struct result *result, const char *key, const char *json);

/* A case ranked by time. Its benchmark is the id's first part and its parameters are the others,
 * as in "rows/count=10/size=256/from=pinned". `size` is in bytes, and other numbers are counts. */
struct result_case *made_up_case(struct result *result, const char *suite, const char *id,
                                 double bytes);

/* A verified row whose time, event, submit and first are `us`, with no set-up or teardown. */
struct row *made_up_row(struct result_case *c, const char *name, double us);
struct row *made_up_ceiling(struct result_case *c, double us);

/* Adds or replaces a series: MADE_UP_ROUNDS rounds within 0.4% of their median, `us`. */
void made_up_series(struct row *row, const char *name, double us);

/* Fills in every estimate and verdict. */
void made_up_decide(struct result *result);
