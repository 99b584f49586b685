/* Building JSON from what a result holds. NaN, the infinities and null text all become null. */
#pragma once

#include "result/result.h"

/* Decimal places: microseconds are kept to the nanosecond. */
enum { PLACES_US = 3, PLACES_RATIO = 6 };

cJSON *emit_object(void);
cJSON *emit_list(void);

/* Adds an empty object to the list, and returns it. */
cJSON *emit_item(cJSON *list);

double emit_rounded(double number, int places);
void emit_number(cJSON *object, const char *key, double number, int places);
void emit_text(cJSON *object, const char *key, const char *text);
void emit_texts(cJSON *object, const char *key, char *const *texts, size_t count);

/* Returns the new member. */
cJSON *emit_estimate(cJSON *object, const char *key, struct estimate estimate, int places);

/* Writes the value on one line, with no newline. Bytes that are not UTF-8, which a label or a
 * file's name can bring in, become question marks: no reader would take the file otherwise. */
void emit_print(FILE *stream, const cJSON *json);

/* The same as a text, for cJSON_free. */
char *emit_line(const cJSON *json);

/* Writes an object or list with a line for each member and each item of its lists. Deletes it. */
void emit_document(FILE *stream, cJSON *json);
