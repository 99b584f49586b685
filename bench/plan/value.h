/* One value of a parameter: from what a user wrote to a number, and back. */
#pragma once

#include "base/error.h"
#include "base/units.h"
#include "plan/suite.h"

#include <cJSON.h>

struct unit {
    const char *name;
    int64_t scale;
};

/* The units that a kind of parameter takes, ending with a null name. "" is among them where a bare
 * number will do. */
const struct unit *value_units(enum param_kind kind);

/* Whether it is a list that takes the place of `count` and `size`. */
static inline bool param_lists_pieces(const struct param *param)
{
    return param->kind == PARAM_SIZES || param->kind == PARAM_REPLAY;
}

static inline bool param_is_list(const struct param *param)
{
    return param_lists_pieces(param) || param->kind == PARAM_STREAMS;
}

size_t value_count_allocations(const struct value *replay);

/* Whether a list, where one is given, takes this parameter's place. */
bool param_yields_to_list(const struct param *param);

/* Whether the parameter has a value in this case, and any bearing on it. */
bool param_applies(const struct param *params, const struct value *values, size_t index);

/* The bounds of a number, or of an entry of a list. */
int64_t value_least(const struct param *param);
int64_t value_most(const struct param *param);

/* These read a word or a quantity, or one entry of a list, and check its range. */
bool value_parse(const struct param *param, const char *text, int64_t *number, struct error *error);
bool value_read(const struct param *param, const cJSON *item, int64_t *number, struct error *error);

/* The default; 0 for a list. */
int64_t value_default(const struct param *param);

/* The one spelling that ids use, which value_parse reads back: "4096", "pinned", "90%", "250us". */
struct label value_spell(const struct param *param, int64_t number);

/* For people: "1 B to 4 GiB". */
struct label value_range(const struct param *param);
