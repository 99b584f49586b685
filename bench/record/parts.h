/* Names and small pieces that those who fill in, read and write a result share. */
#pragma once

#include "record/result.h"

#include <math.h>

#define RESULT_FORMAT "gpubench-result"
#define ESTIMATE_UNKNOWN ((struct estimate){NAN, NAN, NAN})

/* As in the file. Both end with null. */
extern const char *const row_status_names[], *const setting_unit_names[];

const char *result_label(const struct result *result, const char *name);

/* The run's date in seconds since 1970. */
double result_seconds(const struct result *result);

/* For the caller to free. */
char *row_id(const struct result_case *c, const struct row *row);

void winners_add(struct winners *winners, const char *name);
void winners_free(struct winners *winners);
