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

static inline bool param_is_unused(const struct param *param, const struct value *values)
{
    return param->serves_kernel && !param->serves_kernel(values);
}

/* Whether the parameter has a value in this case, and any bearing on it. */
bool param_applies(const struct param *params, const struct value *values, size_t index);

/* The bounds of a number, or of an entry of a list. */
int64_t value_least(const struct param *param);
int64_t value_most(const struct param *param);

/* These read a word or a quantity, or one entry of a list, and check its range. */
bool value_parse(const struct param *param, const char *text, int64_t *number, struct error *error);
bool value_read(const struct param *param, const cJSON *item, int64_t *number, struct error *error);

/* A free parameter's value as ids spell it, for the caller to free: "4096" for "4 KiB", and other
 * text as it is. Sets a bit for each kind of quantity that it can be read as. */
char *value_free_word(const char *text, unsigned *fitting_kinds);

/* A number, a text or a truth value as text, for the caller to free; null for any other item. */
char *value_item_text(const cJSON *item);

/* The default; 0 for a list. */
int64_t value_default(const struct param *param);

/* The one spelling that ids use, which value_parse reads back: "4096", "pinned", "90%", "250us". */
struct label value_spell(const struct param *param, int64_t number);

/* For people: "1 B to 4 GiB". */
struct label value_range(const struct param *param);
