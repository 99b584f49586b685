#include "compare/thresholds.h"

#include "base/file.h"
#include "base/glob.h"
#include "base/json.h"
#include "base/memory.h"
#include "base/text.h"

#include <math.h>
#include <stdlib.h>

static const char *past_spaces(const char *text)
{
    return text + strspn(text, " \t\r\n");
}

/* Whether the text is that word, in any letter case and with spaces around it. */
static bool is_word(const char *text, const char *word)
{
    text = past_spaces(text);
    return strncasecmp(text, word, strlen(word)) == 0 && !*past_spaces(text + strlen(word));
}

/* NaN if the text is not a percentage. */
static double parse_share(const char *text)
{
    char *end;
    text = past_spaces(text);
    const double percent = strtod(text, &end);
    const bool plain = end > text && end == text + strspn(text, "0123456789.") && isfinite(percent);
    return plain && (is_word(end, "%") || (percent == 0 && is_word(end, ""))) ? percent / 100 : NAN;
}

static double parse_rule(const cJSON *rule)
{
    if (!cJSON_IsString(rule))
        return cJSON_GetNumberValue(rule) == 0 ? 0 : NAN;
    return is_word(rule->valuestring, "ignore") ? INFINITY : parse_share(rule->valuestring);
}

static bool check_rules(const cJSON *rules, struct error *error)
{
    if (!cJSON_IsObject(rules))
        return error_set(error, "must be an object such as {\"alloc/*\": \"10%%\"}");
    const cJSON *rule;
    cJSON_ArrayForEach (rule, rules)
        if (isnan(parse_rule(rule)))
            return error_set(error, "\"%s\": must be a percentage such as \"10%%\", or \"ignore\"",
                             rule->string);
    return true;
}

bool thresholds_read(struct thresholds *thresholds, const char *share, const char *path,
                     struct error *error)
{
    *thresholds = (struct thresholds){share ? parse_share(share) : DEFAULT_THRESHOLD,
                                      .is_given = share != NULL};
    if (isnan(thresholds->fallback))
        return error_set(error, "--threshold: \"%s\" is not a percentage such as 5%%", share);
    if (!path)
        return true;
    thresholds->by_glob = json_read(path, MIB, error);
    if (!thresholds->by_glob)
        return false;
    if (check_rules(thresholds->by_glob, error))
        return true;
    thresholds_free(thresholds);
    return error_locate(error, "%s", file_name(path));
}

bool thresholds_glob_matches(const char *glob, const char *row_id)
{
    return glob_matches(glob, row_id, 0);
}

double thresholds_for(const struct thresholds *thresholds, const char *row_id)
{
    double threshold = thresholds->fallback;
    const cJSON *rule;
    cJSON_ArrayForEach (rule, thresholds->by_glob)
        if (thresholds_glob_matches(rule->string, row_id))
            threshold = parse_rule(rule);
    return threshold;
}

bool thresholds_is_default(const struct thresholds *thresholds, const char *row_id)
{
    const struct thresholds by_glob_alone = {NAN, .by_glob = thresholds->by_glob};
    return !thresholds->is_given && isnan(thresholds_for(&by_glob_alone, row_id));
}

void thresholds_free(struct thresholds *thresholds)
{
    cJSON_Delete(thresholds->by_glob);
    thresholds->by_glob = NULL;
}
