/* One object of "params": the values that each parameter takes. Its cases are their product. */
#pragma once

#include "plan/reader.h"

/* Empty where the parameter is not named. For `sizes` and `replay` it is the one list. */
struct axis {
    int64_t *numbers;
    size_t count;
};

struct grid {
    const struct param *params;
    struct axis *axes; /* one for each parameter */
    size_t axis_count;
    bool overridden; /* by --set */
};

/* `object` may be null. The grid is to be freed even on failure. */
bool grid_read(struct grid *grid, const struct param *params, const struct reader *reader,
               const cJSON *object);
void grid_free(struct grid *grid);

/* Reads values set apart by commas into an empty axis, whose numbers the caller frees. */
bool axis_parse(struct axis *axis, const struct param *param, const char *text,
                struct error *error);

/* Copies the axis in, and drops the parameters that yield to it: a list displaces `count`, `size`
 * and any other list. False, with the reason, if it would itself mean nothing in this grid. */
bool grid_override(struct grid *grid, size_t param, const struct axis *axis, struct error *reason);

/* The index of the parameter that is given as one list, or `axis_count`. */
size_t grid_list(const struct grid *grid);

/* Stops at SIZE_MAX. */
size_t grid_case_count(const struct grid *grid);

/* Sets the values that the grid names to those of one case. The last parameter varies fastest. */
void grid_values(const struct grid *grid, size_t case_index, struct value *values);
