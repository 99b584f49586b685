#include "result/result.h"

#include "base/file.h"
#include "base/json.h"
#include "base/memory.h"
#include "base/text.h"
#include "result/read_case.h"
#include "result/shape.h"

#include <stdlib.h>

static const struct member environment_members[] = {
    {"gpu", SHAPE_TEXT, true},
    {"date", SHAPE_TEXT, true},
    {"gpubench", SHAPE_TEXT},
    {"compute_capability", SHAPE_TEXT},
    {"driver", SHAPE_TEXT},
    {"cuda_driver", SHAPE_TEXT},
    {"cuda_runtime", SHAPE_TEXT},
    {"pcie", SHAPE_TEXT},
    {"cpu", SHAPE_TEXT},
    {"os", SHAPE_TEXT},
    {"pageable_access", SHAPE_TEXT},
    {"memory_policy", SHAPE_TEXT},
    {"cpus", SHAPE_TEXT},
    {"command", SHAPE_TEXT},
    {"emulated", SHAPE_FLAG},
    {"smoke", SHAPE_FLAG},
    {"no_managed", SHAPE_FLAG},
    {"concurrent_managed", SHAPE_FLAG},
    {"integrated", SHAPE_FLAG},
    {"mig", SHAPE_FLAG},
    {"device", SHAPE_NUMBER},
    {"seed", SHAPE_NUMBER},
    {"gpu_memory_bytes", SHAPE_NUMBER},
    {"cpu_threads", SHAPE_NUMBER},
    {"numa_node", SHAPE_NUMBER},
    {"other_processes", SHAPE_NUMBER},
    {"sm_mhz_min", SHAPE_NUMBER},
    {"sm_mhz_max", SHAPE_NUMBER},
    {"memory_mhz", SHAPE_NUMBER},
    {"cpu_loop_us", SHAPE_NUMBER}, /* in results of release 1.0 */
    {"elapsed_s", SHAPE_NUMBER},
    {"throttling", SHAPE_TEXTS},
    {"variables", SHAPE_LABELS},
    {"labels", SHAPE_LABELS},
    {NULL},
};

static bool check_format(const cJSON *json, struct error *error)
{
    const char *format = cJSON_GetStringValue(json_member(json, "format"));
    if (!format || !text_equal(format, RESULT_FORMAT))
        return error_set(error, "not a gpubench result%s",
                         json_member(json, "benchmarks") && !json_member(json, "context")
                             ? "; it looks like a config, which runs with -c"
                             : ": it lacks \"format\": \"" RESULT_FORMAT "\"");
    const double version = cJSON_GetNumberValue(json_member(json, "version"));
    if (version > RESULT_VERSION)
        return error_set(error,
                         "written by a newer gpubench: its format is version %g, and this "
                         "program reads version %d",
                         version, RESULT_VERSION);
    return version == RESULT_VERSION || error_set(error, "version: must be %d", RESULT_VERSION);
}

static cJSON *copy_unless_null(const cJSON *json)
{
    return json && !cJSON_IsNull(json) ? memory_require(cJSON_Duplicate(json, true)) : NULL;
}

static bool read_environment(struct result *result, const cJSON *json, struct error *error)
{
    if (!shape_check_members(json, environment_members, error))
        return false;
    result->environment = copy_unless_null(json);
    if (!result_text(result, "gpubench")) {
        cJSON_DeleteItemFromObjectCaseSensitive(result->environment, "gpubench");
        memory_require(cJSON_AddStringToObject(result->environment, "gpubench", "unknown"));
    }
    return !isnan(result_seconds(result)) ||
           error_set(error, "date: must look like 2026-01-31T23:59:00Z");
}

static bool check_ids_differ(const struct result *result, struct error *error)
{
    const char **ids = memory_new(result->case_count, sizeof *ids);
    for (size_t i = 0; i < result->case_count; i++)
        ids[i] = result->cases[i].id;
    const char *repeated = text_repeated(ids, result->case_count);
    free(ids);
    return !repeated || error_set(error, "two cases have the id \"%s\"", repeated);
}

static bool read_parts(struct result *result, const cJSON *json, struct error *error)
{
    static const struct member members[] = {{"complete", SHAPE_FLAG, true},
                                            {"environment", SHAPE_OBJECT, true},
                                            {"config", SHAPE_OBJECT},
                                            {"cases", SHAPE_LIST, true},
                                            {NULL}};
    if (!check_format(json, error) || !shape_check_members(json, members, error))
        return false;
    if (!read_environment(result, json_member(json, "environment"), error))
        return error_locate(error, "environment");
    result->complete = cJSON_IsTrue(json_member(json, "complete"));
    result->config = copy_unless_null(json_member(json, "config"));
    result->findings = copy_unless_null(json_member(json, "findings"));

    const cJSON *cases = json_member(json, "cases"), *item;
    cJSON_ArrayForEach (item, cases) {
        result->cases = memory_extend(result->cases, result->case_count, sizeof *result->cases);
        if (!read_case(&result->cases[result->case_count++], item, error))
            return error_locate(error, "cases[%zu]", result->case_count - 1);
    }
    return check_ids_differ(result, error);
}

bool case_from_text(struct result_case *c, char *text, struct error *error)
{
    *c = (struct result_case){0};
    cJSON *json = json_parse(text, strlen(text), error);
    const bool read = json && read_case(c, json, error);
    cJSON_Delete(json);
    if (!read)
        case_free(c);
    return read;
}

bool result_read(struct result *result, const char *path, struct error *error)
{
    *result = (struct result){0};
    size_t length;
    char *text = file_read(path, RESULT_MOST_BYTES, &length, error);
    return text && result_parse(result, text, length, path, error);
}

bool result_parse(struct result *result, char *text, size_t length, const char *path,
                  struct error *error)
{
    *result = (struct result){0};
    cJSON *json = json_parse(text, length, error);
    free(text);
    if (!json)
        return error_locate(error, "%s", file_name(path));
    const bool read = read_parts(result, json, error);
    cJSON_Delete(json);
    if (!read)
        result_free(result);
    return read || error_locate(error, "%s", file_name(path));
}
