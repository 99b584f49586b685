#include "plan/schema.h"

#include "base/memory.h"
#include "base/text.h"
#include "plan/keys.h"
#include "plan/keyword.h"
#include "plan/plan.h"
#include "plan/traced.h"
#include "plan/value.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdlib.h>

/* A part of the schema from its text, in which ' stands for ". */
PRINTF_LIKE(1) static cJSON *part(const char *format, ...)
{
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    for (char *quote = text; (quote = strchr(quote, '\''));)
        *quote = '"';
    return memory_require(cJSON_Parse(text));
}

static cJSON *with(cJSON *object, const char *key, cJSON *member)
{
    cJSON_AddItemToObject(object, key, member);
    return object;
}

static cJSON *described(cJSON *schema, const char *help)
{
    return with(schema, "description", cJSON_CreateString(help));
}

static cJSON *either(cJSON *first, cJSON *second)
{
    cJSON *schema = part("{}"), *choices = cJSON_AddArrayToObject(schema, "anyOf");
    cJSON_AddItemToArray(choices, first);
    cJSON_AddItemToArray(choices, second);
    return schema;
}

static cJSON *list_of(cJSON *item)
{
    return with(part("{'type': 'array', 'minItems': 1}"), "items", item);
}

static cJSON *one_or_list_of(cJSON *item)
{
    return either(item, list_of(cJSON_Duplicate(item, true)));
}

static cJSON *one_of(struct keywords keywords)
{
    cJSON *schema = part("{}"), *words = cJSON_AddArrayToObject(schema, "enum");
    for (size_t i = 0; keyword_at(keywords, i); i++)
        cJSON_AddItemToArray(words, cJSON_CreateString(keyword_at(keywords, i)));
    return schema;
}

static cJSON *any_text(void)
{
    return part("{'type': 'string'}");
}

static cJSON *object_of(cJSON *properties)
{
    return with(part("{'type': 'object', 'additionalProperties': false}"), "properties",
                properties);
}

/* `schemas` has one for each key. */
static cJSON *keyed_object(const struct key *keys, cJSON *const *schemas, cJSON *required)
{
    cJSON *properties = part("{}");
    for (size_t i = 0; keys[i].name; i++)
        with(properties, keys[i].name, described(schemas[i], keys[i].help));
    return with(object_of(properties), "required", required);
}

/* Patterns have no flag for letter case. */
static cJSON *quantity_text(enum param_kind kind)
{
    const struct unit *units = value_units(kind);
    char *names = NULL;
    for (size_t i = 0; units[i].name; i++) {
        text_append(&names, "%s", i ? "|" : "");
        for (const unsigned char *at = (const unsigned char *)units[i].name; *at; at++)
            if (isalpha(*at))
                text_append(&names, "[%c%c]", toupper(*at), tolower(*at));
            else
                text_append(&names, "%c", *at);
    }
    cJSON *schema = part(
        "{'type': 'string', 'pattern': '^ *(0|%s[0-9]+([.][0-9]+)?([eE][-+]?[0-9]+)? *(%s)) *$'}",
        kind == PARAM_REPLAY ? "-?" : "", names);
    free(names);
    return schema;
}

static cJSON *quantity(const struct param *param)
{
    const bool needs_unit = param->kind == PARAM_TIME || param->kind == PARAM_SHARE;
    cJSON *number = needs_unit ? part("{'const': 0}")
                               : part("{'type': 'integer', 'minimum': %.0f, 'maximum': %.0f}",
                                      (double)value_least(param), (double)value_most(param));
    return either(number, quantity_text(param->kind));
}

static cJSON *range(const struct param *param)
{
    const struct param distance = {.kind = param->kind, .min = 1, .max = param->max};
    cJSON *const schemas[RANGE_KEYS] = {
        [RANGE_FROM] = quantity(param),
        [RANGE_TO] = quantity(param),
        [RANGE_TIMES] = part("{'type': ['number', 'string'], 'exclusiveMinimum': 1}"),
        [RANGE_STEP] = quantity(&distance),
    };
    return with(keyed_object(range_keys, schemas, part("['from', 'to']")), "oneOf",
                part("[{'required': ['times']}, {'required': ['step']}]"));
}

/* What can stand alone or in a list is defined once, under the suite's and the parameter's name. */
static cJSON *parameter(const struct suite *suite, const struct param *param, cJSON *definitions)
{
    if (param_is_list(param))
        return with(list_of(quantity(param)), "maxItems", part("%d", PLAN_MAX_LIST_ENTRIES));
    if (param->takes_kernels) /* a plug-in's may have any name */
        return one_or_list_of(either(one_of(KEYWORDS(param->words)), any_text()));
    if (param->kind == PARAM_WORD)
        return one_or_list_of(one_of(KEYWORDS(param->words)));
    cJSON *item = either(quantity(param), range(param));
    char *name = text_format("%s.%s", suite->name, param->name);
    with(definitions, name, param->words ? either(one_of(KEYWORDS(param->words)), item) : item);
    cJSON *reference = part("{'$ref': '#/definitions/%s'}", name);
    free(name);
    return one_or_list_of(reference);
}

static void add_parameter(cJSON *properties, const struct param *param, cJSON *schema)
{
    if (param->fallback)
        cJSON_AddStringToObject(schema, "default", param->fallback);
    with(properties, param->name, described(schema, param->help));
}

/* What a benchmark's keys may hold once its suite is known. */
static cJSON *suite_rule(const struct suite *suite, cJSON *definitions)
{
    cJSON *params = part("{}");
    for (const struct param *param = suite->params; param->name; param++)
        add_parameter(params, param, parameter(suite, param, definitions));
    with(definitions, suite->name, object_of(params));

    const struct rankings rankings = suite_rankings(suite);
    const struct key *keys = benchmark_keys;
    cJSON *properties = part("{}");
    with(properties, keys[BENCHMARK_STRATEGIES].name,
         one_or_list_of(one_of(KEYWORDS(suite->strategies))));
    with(properties, keys[BENCHMARK_BASELINE].name, one_of(KEYWORDS(suite->strategies)));
    with(properties, keys[BENCHMARK_RANK_BY].name, one_of(KEYWORDS(rankings.names)));
    with(properties, keys[BENCHMARK_PARAMS].name,
         one_or_list_of(part("{'$ref': '#/definitions/%s'}", suite->name)));
    return with(part("{'if': {'required': ['suite'], 'properties': {'suite': {'const': '%s'}}}}",
                     suite->name),
                "then", with(part("{}"), "properties", properties));
}

static cJSON *quantities(const struct param *params)
{
    cJSON *properties = part("{}");
    for (const struct param *param = params; param->name; param++)
        add_parameter(properties, param, quantity(param));
    return object_of(properties);
}

static cJSON *benchmark(const struct suite *const *suites, cJSON *definitions)
{
    cJSON *names = part("[]"), *rules = part("[]");
    for (; *suites; suites++) {
        cJSON_AddItemToArray(names, cJSON_CreateString((*suites)->name));
        if (!(*suites)->free_params)
            cJSON_AddItemToArray(rules, suite_rule(*suites, definitions));
    }
    cJSON *const schemas[BENCHMARK_KEYS] = {
        [BENCHMARK_NAME] =
            part("{'type': 'string', 'pattern': '^[^/]+$', 'maxLength': %d}", PLAN_MAX_NAME_BYTES),
        [BENCHMARK_TITLE] = any_text(),
        [BENCHMARK_DESCRIPTION] = any_text(),
        [BENCHMARK_SUITE] = with(part("{}"), "enum", names),
        [BENCHMARK_STRATEGIES] = part("{'uniqueItems': true}"),
        [BENCHMARK_BASELINE] = any_text(),
        [BENCHMARK_RANK_BY] = any_text(),
        [BENCHMARK_MEASURE] = quantities(measure_params),
        [BENCHMARK_PARAMS] = part("{'type': ['object', 'array']}"),
        [BENCHMARK_SITE] = any_text(),
        [BENCHMARK_TRACED] = quantities(traced_params),
    };
    return with(keyed_object(benchmark_keys, schemas, part("['suite']")), "allOf", rules);
}

cJSON *schema_make(const struct suite *const *suites)
{
    cJSON *definitions = part("{}");
    cJSON *const schemas[TOP_KEYS] = {
        [TOP_SCHEMA] = any_text(),
        [TOP_TITLE] = any_text(),
        [TOP_DESCRIPTION] = any_text(),
        [TOP_MEASURE] = quantities(measure_params),
        [TOP_BENCHMARKS] = list_of(benchmark(suites, definitions)),
    };
    with(definitions, "config", keyed_object(top_keys, schemas, part("['benchmarks']")));
    return with(part("{'$schema': 'http://json-schema.org/draft-07/schema#',"
                     " 'title': 'gpubench config', 'allOf': [{'$ref': '#/definitions/config'}]}"),
                "definitions", definitions);
}
