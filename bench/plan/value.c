#include "plan/value.h"

#include "base/memory.h"
#include "base/random.h"
#include "base/text.h"
#include "plan/keyword.h"
#include "plan/plan.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* Whole numbers of more than 15 digits do not survive JSON. */
#define LARGEST INT64_C(999999999999999)

static const char digits[] = "0123456789";

static const struct unit no_units[] = {{"", 1}, {NULL}};
static const struct unit share_units[] = {{"%", SHARE_WHOLE / 100}, {NULL}};
static const struct unit time_units[] = {
    {"s", 1000000000}, {"ms", 1000000}, {"us", 1000}, {"\u00B5s", 1000},
    {"\u03BCs", 1000}, {"ns", 1},       {NULL}};
static const struct unit byte_units[] = {
    {"", 1},
    {"B", 1},
    {"KiB", KIB},
    {"MiB", MIB},
    {"GiB", GIB},
    {"TiB", TIB},
    {"K", KIB},
    {"M", MIB},
    {"G", GIB},
    {"T", TIB},
    {"kB", 1000},
    {"MB", 1000000},
    {"GB", 1000000000},
    {"TB", 1000000000000},
    {NULL},
};

static const struct kind {
    const struct unit *units;
    const char *expected, *finest;
} kinds[] = {
    [PARAM_COUNT] = {no_units, "a whole number such as 1000", ""},
    [PARAM_BYTES] = {byte_units, "a size such as 4096 or \"4 KiB\"", " of bytes"},
    [PARAM_TIME] = {time_units, "a time with its unit, such as \"250us\"", " of nanoseconds"},
    [PARAM_SHARE] = {share_units, "a percentage such as \"50%\"", " of millionths"},
    [PARAM_WORD] = {no_units, "a word", ""},
    [PARAM_SIZES] = {byte_units, "a size such as 4096 or \"4 KiB\"", " of bytes"},
    [PARAM_REPLAY] = {byte_units, "a size, or -k to free the k-th allocation", " of bytes"},
    [PARAM_STREAMS] = {no_units, "a stream's number, counted from 0", ""},
};

const struct unit *value_units(enum param_kind kind)
{
    return kinds[kind].units;
}

bool param_yields_to_list(const struct param *param)
{
    return text_equal(param->name, "count") || text_equal(param->name, "size");
}

size_t value_count_allocations(const struct value *replay)
{
    size_t count = 0;
    FOR_EACH (entry, replay->list, replay->length)
        count += *entry > 0;
    return count;
}

static bool is_given(const struct param *params, const struct value *values, const char *name)
{
    return values[keyword_index(KEYWORDS(params), name)].given;
}

bool param_applies(const struct param *params, const struct value *values, size_t index)
{
    const struct param *param = &params[index];
    if ((!param->fallback && !values[index].given) || param_is_unused(param, values) ||
        (param->needs && !is_given(params, values, param->needs)) ||
        (param->yields_to && is_given(params, values, param->yields_to)))
        return false;
    for (size_t i = 0; param_yields_to_list(param) && params[i].name; i++)
        if (values[i].list)
            return false;
    return true;
}

int64_t value_least(const struct param *param)
{
    return param->kind == PARAM_REPLAY ? -PLAN_MAX_LIST_ENTRIES : param->min;
}

int64_t value_most(const struct param *param)
{
    return param->max < LARGEST ? param->max : LARGEST;
}

struct label value_spell(const struct param *param, int64_t number)
{
    struct label label;
    const struct unit *unit = param->kind == PARAM_TIME && number ? time_units : no_units;
    while (number % unit->scale)
        unit++;
    if (number >= 0 && (size_t)number < keyword_count(KEYWORDS(param->words)))
        snprintf(label.text, sizeof label.text, "%s", param->words[number]);
    else if (param->kind == PARAM_SHARE)
        snprintf(label.text, sizeof label.text, "%.15g%%", (double)number * 100 / SHARE_WHOLE);
    else
        snprintf(label.text, sizeof label.text, "%" PRId64 "%s", number / unit->scale, unit->name);
    return label;
}

static struct label show(const struct param *param, int64_t number)
{
    if (param->kind == PARAM_COUNT)
        return units_count((double)number);
    if (value_units(param->kind) == byte_units)
        return units_exact_bytes((double)number);
    return value_spell(param, number);
}

struct label value_range(const struct param *param)
{
    struct label label;
    snprintf(label.text, sizeof label.text, "%.21s to %.22s",
             show(param, param->kind == PARAM_REPLAY ? 1 : param->min).text,
             show(param, value_most(param)).text);
    return label;
}

/* The errors of this function and the next are about the text, which the caller quotes. */
static bool take_quantity(const struct param *param, long double amount, const char *unit_name,
                          int64_t *number, struct error *error)
{
    const struct kind *kind = &kinds[param->kind];
    const struct unit *unit = &kind->units[keyword_index(KEYWORDS(kind->units), unit_name)];
    if (amount == 0 && !*unit_name)
        unit = no_units;
    if (!unit->name || (param->kind == PARAM_REPLAY && amount < 0 && *unit->name))
        return error_set(error, "is not %s", kind->expected);

    /* The product of a decimal fraction and its unit may be off in the last place. */
    const long double exact = amount * (long double)unit->scale, whole = roundl(exact);
    if (whole < (long double)value_least(param) || whole > (long double)value_most(param))
        return error_set(error, "is out of range: %s", value_range(param).text);
    if (fabsl(exact - whole) > 4 * LDBL_EPSILON * fabsl(whole))
        return error_set(error, "is not a whole number%s", kind->finest);
    *number = (int64_t)whole;
    return true;
}

/* Only decimal digits pass: strtold alone would take "0x10", "nan" and "inf" too. */
static bool parse_quantity(const struct param *param, const char *text, int64_t *number,
                           struct error *error)
{
    char *end;
    const long double amount = strtold(text, &end);
    const char *first = text + (*text == '-');
    const size_t whole_digits = strspn(first, digits);
    if (whole_digits == 0 || strspn(text, "0123456789.eE+-") < (size_t)(end - text))
        return error_set(error, "is not %s", kinds[param->kind].expected);
    if (strchr(end, ','))
        return error_set(error, "has a comma; use a decimal point, and no thousands separator");
    if (*first == '0' && whole_digits > 1)
        return error_set(error, "starts with a zero; use no thousands separator");
    if (amount == 0 && strcspn(first, "123456789") < strspn(first, "0123456789."))
        return error_set(error, "is too small to represent");
    size_t length;
    return take_quantity(param, amount, keyword_trim(end, &length), number, error);
}

/* Where the words are "no" and "yes", JSON's own two will do. */
static bool takes_truth(const struct param *param)
{
    return param->kind == PARAM_WORD && !param->is_free && text_equal(param->words[0], "no");
}

char *value_free_word(const char *text, unsigned *fitting_kinds)
{
    size_t length;
    text = keyword_trim(text, &length);
    char *word = NULL;
    *fitting_kinds = 0;
    for (enum param_kind kind = PARAM_COUNT; kind < PARAM_WORD; kind++) {
        const struct param param = {.kind = kind, .max = LARGEST};
        int64_t number = 0;
        if (!parse_quantity(&param, text, &number, &(struct error){0}))
            continue;
        *fitting_kinds |= 1U << kind;
        word = word ? word : text_copy(value_spell(&param, number).text);
    }
    return word ? word : text_format("%.*s", (int)length, text);
}

char *value_item_text(const cJSON *item)
{
    if (cJSON_IsString(item))
        return text_copy(item->valuestring);
    return cJSON_IsNumber(item) || cJSON_IsBool(item) ? memory_require(cJSON_PrintUnformatted(item))
                                                      : NULL;
}

static bool find_free_word(const struct param *param, const char *text, int64_t *number,
                           struct error *error)
{
    unsigned fitting_kinds;
    char *word = value_free_word(text, &fitting_kinds);
    for (*number = 0; param->words[*number] && !text_equal(param->words[*number], word);)
        ++*number;
    free(word);
    return param->words[*number] ||
           error_set(error, "a value must have 1 to %d bytes, and no control character",
                     PLAN_MAX_NAME_BYTES);
}

bool value_parse(const struct param *param, const char *text, int64_t *number, struct error *error)
{
    if (param->is_free && param->kind == PARAM_WORD)
        return find_free_word(param, text, number, error);
    size_t length, index;
    text = keyword_trim(text, &length);
    static const char *const truths[] = {"false", "true", NULL};
    index = keyword_index(KEYWORDS(truths), text);
    if (takes_truth(param) && truths[index])
        text = param->words[index];
    if (param->kind == PARAM_WORD || (param->words && !strchr("-0123456789", *text))) {
        const bool found = keyword_find(KEYWORDS(param->words), text, "value", &index, error);
        *number = (int64_t)index;
        return found;
    }
    struct error fault;
    return parse_quantity(param, text, number, &fault) ||
           error_set(error, "\"%.100s\" %s", text, fault.text);
}

bool value_read(const struct param *param, const cJSON *item, int64_t *number, struct error *error)
{
    if (cJSON_IsString(item))
        return value_parse(param, item->valuestring, number, error);
    if (cJSON_IsBool(item) && takes_truth(param))
        return value_parse(param, param->words[cJSON_IsTrue(item)], number, error);
    if (param->is_free && param->kind == PARAM_WORD) {
        char *text = value_item_text(item);
        const bool read = text ? value_parse(param, text, number, error)
                               : error_set(error, "a range needs every value to be a whole number, "
                                                  "a size, a time or a percentage");
        free(text);
        return read;
    }
    if (param->kind == PARAM_WORD)
        return error_set(error, "expected a word such as \"%s\"", param->words[0]);
    if (!cJSON_IsNumber(item))
        return error_set(error, "expected %s", kinds[param->kind].expected);
    struct error fault;
    return take_quantity(param, item->valuedouble, "", number, &fault) ||
           error_set(error, "%.16g %s", item->valuedouble, fault.text);
}

int64_t value_default(const struct param *param)
{
    int64_t number = 0;
    struct error error;
    if (param->fallback && !value_parse(param, param->fallback, &number, &error)) {
        fprintf(stderr, "gpubench: the default of %s is wrong: %s\n", param->name, error.text);
        abort();
    }
    return number;
}

char *plan_value_text(const struct param *param, const struct value *value)
{
    if (param->kind == PARAM_WORD) /* it may be longer than a label */
        return text_copy(param->words[value->number]);
    if (!param_is_list(param))
        return text_copy(value_spell(param, value->number).text);
    /* Stored results are matched by id, so this hash must never change. */
    uint64_t hash = 0;
    for (size_t i = 0; i < value->length; i++)
        hash = random_at(hash, (uint64_t)value->list[i]);
    return text_format("%zu-%08" PRIx64, value->length, hash >> 32);
}
