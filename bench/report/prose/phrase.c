#include "report/prose/phrase.h"

#include "analysis/ranking.h"
#include "base/json.h"
#include "base/memory.h"
#include "base/text.h"
#include "plan/value.h"
#include "report/prose/glossary.h"

#include <stdlib.h>

char *phrase_value(const struct setting *setting)
{
    if (!setting || setting->unit == UNIT_TEXT)
        return text_copy(setting ? setting->text : "-");
    if (setting->unit == UNIT_PERCENT)
        return text_format("%g%%", setting->number);
    if (setting->unit == UNIT_US && setting->number >= 1e3)
        return text_format("%g ms", setting->number / 1e3);
    if (setting->unit == UNIT_US)
        return text_format("%g us", setting->number);
    return text_copy(
        (setting->unit == UNIT_BYTES ? units_exact_bytes : units_count)(setting->number).text);
}

static void append_value(char **text, const char *before, const struct setting *setting)
{
    char *value = phrase_value(setting);
    text_append(text, "%s%s", before, value);
    free(value);
}

static const char *zip_joint(const struct axis *axis, size_t index)
{
    return !index ? "" : axis->numeric ? " x " : " / ";
}

char *phrase_axis(const struct axis *axis)
{
    char *text = NULL;
    for (size_t i = 0; i < axis->params.count; i++)
        text_append(&text, "%s%s", zip_joint(axis, i), axis->params.items[i]);
    return text;
}

char *phrase_level(const struct axis *axis, const struct result_case *c)
{
    char *text = NULL;
    for (size_t i = 0; i < axis->params.count; i++)
        append_value(&text, zip_joint(axis, i), case_param(c, axis->params.items[i]));
    return text;
}

/* NO_AXIS for a parameter that is not swept. */
static size_t axis_with(const struct sweep *sweep, const char *param)
{
    for (size_t axis = 0; axis < sweep->axis_count; axis++)
        for (size_t i = 0; i < sweep->axes[axis].params.count; i++)
            if (text_equal(sweep->axes[axis].params.items[i], param))
                return axis;
    return NO_AXIS;
}

static void append_setting(char **text, const char *before, const struct setting *setting)
{
    text_append(text, "%s%s", before, setting->name);
    append_value(text, *setting->name ? "=" : "", setting);
}

char *phrase_place(const struct sweep *sweep, const struct result_case *c, size_t but,
                   size_t and_but)
{
    char *text = text_copy("");
    for (size_t i = 0; i < c->param_count; i++) {
        const size_t axis = axis_with(sweep, c->params[i].name);
        if (axis != NO_AXIS && axis != but && axis != and_but)
            append_setting(&text, *text ? ", " : "", &c->params[i]);
    }
    return text;
}

/* A list is recorded as its length and a hash, which tells it from others but means nothing to a
 * reader. */
static void append_shared(char **text, const char *suite, const struct setting *setting)
{
    const struct param *param = glossary_param(suite, setting->name);
    const char *before = **text ? ", " : "";
    if (param && param_is_list(param) && setting->text)
        text_append(text, "%s%s=list of %s", before, setting->name,
                    units_count((double)strtoull(setting->text, NULL, 10)).text);
    else
        append_setting(text, before, setting);
}

char *phrase_settings(const struct sweep *sweep, bool all)
{
    const struct result_case *c = sweep->cases;
    char *text = text_copy("");
    for (size_t i = 0; i < c->param_count; i++) {
        char *in_id = text_format("/%s=", c->params[i].name);
        if ((all || !*c->params[i].name || strstr(c->id, in_id)) &&
            axis_with(sweep, c->params[i].name) == NO_AXIS)
            append_shared(&text, c->suite, &c->params[i]);
        free(in_id);
    }
    return text;
}

/* What a parameter counts, or null. */
static const char *noun_of(const char *suite, const char *name)
{
    const struct param *param = glossary_param(suite, name);
    return param && param->kind == PARAM_COUNT ? param->label : NULL;
}

char *phrase_axis_title(const struct sweep *sweep, size_t axis)
{
    const struct names params = sweep->axes[axis].params;
    const char *suite = sweep->cases->suite;
    char *title = text_copy(params.count == 1 && noun_of(suite, *params.items) ? "number of " : "");
    for (size_t i = 0; i < params.count; i++) {
        const struct param *param = glossary_param(suite, params.items[i]);
        text_append(&title, "%s%s", zip_joint(&sweep->axes[axis], i),
                    param && param->label ? param->label : params.items[i]);
    }
    return title;
}

char *phrase_bracket(const struct sweep *sweep, const struct crossover *crossover)
{
    const struct axis *axis = &sweep->axes[crossover->axis];
    char *name = phrase_axis(axis);
    char *before = phrase_level(axis, &sweep->cases[crossover->before]);
    char *after = phrase_level(axis, &sweep->cases[crossover->after]);
    const char *noun = noun_of(sweep->cases->suite, name);
    char *text = noun ? text_format("between %s and %s %s", before, after, noun)
                      : text_format("as %s goes from %s to %s", name, before, after);
    free(name);
    free(before);
    free(after);
    return text;
}

char *phrase_metric(const char *metric)
{
    return text_equal(metric, "time") ? text_copy("time") : text_format("%s time", metric);
}

char *phrase_clock(const struct result_case *c)
{
    return phrase_metric(c->rank_by);
}

char *phrase_ratio(const struct result_case *c, const char *label)
{
    char *text = phrase_clock(c);
    text_append(&text, "%s relative to %s",
                series_is_signed(c->rank_by) ? " (plus a plain copy's time)" : "", label);
    return text;
}

const char *phrase_gpu(const struct result *result)
{
    return result_flag(result, "emulated") ? "Emulated device, not a GPU"
                                           : result_text(result, "gpu");
}

char *phrase_device(const struct result *result)
{
    return text_format("%s%s", phrase_gpu(result),
                       result_flag(result, "smoke") ? ", smoke run" : "");
}

char *phrase_software(const struct result *result)
{
    const char *driver = result_text(result, "driver"), *cuda = result_text(result, "cuda_runtime");
    if (!driver || result_flag(result, "emulated"))
        return text_copy("");
    return text_format(" (driver %s%s%s)", driver, cuda ? ", CUDA " : "", cuda ? cuda : "");
}

const char *phrase_title(const struct result *result)
{
    const char *title = cJSON_GetStringValue(json_member(result->config, "title"));
    return title && *title ? title : NULL;
}

const char *phrase_benchmark(const struct result *result, const char *benchmark, const char *key)
{
    const cJSON *entry;
    cJSON_ArrayForEach (entry, json_member(result->config, "benchmarks")) {
        const cJSON *name = json_member(entry, json_member(entry, "name") ? "name" : "suite");
        const char *text = cJSON_GetStringValue(json_member(entry, key));
        if (cJSON_IsString(name) && text_equal(name->valuestring, benchmark) && text && *text)
            return text;
    }
    return NULL;
}

const char *phrase_joint(size_t index, size_t count)
{
    return !index ? "" : index + 1 < count ? ", " : " and ";
}

char *phrase_names(const char *const *names, size_t count)
{
    char *text = text_copy("");
    for (size_t i = 0; i < count; i++)
        text_append(&text, "%s`%s`", phrase_joint(i, count), names[i]);
    return text;
}

char *phrase_winners(struct winners winners)
{
    char *text = phrase_names((const char *const *)winners.names, winners.count);
    text_append(&text, winners.count > 1 ? " tie" : " wins");
    return text;
}

char *phrase_group(struct names names, const struct group *group)
{
    const char **chosen = memory_new(group->count, sizeof *chosen);
    for (size_t i = 0; i < group->count; i++)
        chosen[i] = names.items[group->items[i]];
    char *text = phrase_names(chosen, group->count);
    free(chosen);
    return text;
}

struct label phrase_iterations(double count)
{
    struct label label;
    snprintf(label.text, sizeof label.text, "%.30s iteration%s", units_count(count).text,
             count == 1 ? "" : "s");
    return label;
}

struct label phrase_factor(double factor)
{
    struct label label = {""};
    if (isfinite(factor))
        snprintf(label.text, sizeof label.text, "%.40sx", units_number(factor).text);
    return label;
}

bool phrase_needs_pairing(const struct result_case *c, const struct row *row,
                          const struct row *other)
{
    static const double noticed = 1.05;
    const double of_medians = row_median(other, c->rank_by) / row_median(row, c->rank_by);
    const double paired = verdict_speedup(c, row, other, USE_REPEATED).median;
    return paired > noticed * of_medians || of_medians > noticed * paired;
}

static struct label marked(struct label ratio, const char *words, bool mark)
{
    struct label label = {""};
    if (*ratio.text)
        snprintf(label.text, sizeof label.text, "%.34s%.8s%s", ratio.text, words,
                 mark ? PHRASE_PAIRED_MARK : "");
    return label;
}

struct label phrase_speedup(const struct result_case *c, const struct row *row,
                            const struct row *other)
{
    const double speedup = verdict_speedup(c, row, other, USE_REPEATED).median;
    const bool slower = 1 / speedup >= 1.005;
    return marked(phrase_factor(slower        ? 1 / speedup
                                : speedup < 1 ? 1
                                              : speedup),
                  slower ? " slower" : "", phrase_needs_pairing(c, row, other));
}

struct label phrase_share_of_ceiling(const struct result_case *c, const struct row *row)
{
    return marked(phrase_share(ranking_share_of_ceiling(c, row)), "",
                  phrase_needs_pairing(c, row, c->ceiling));
}

struct label phrase_share(double share)
{
    struct label label = {""};
    if (isfinite(share))
        snprintf(label.text, sizeof label.text, "%.*f%%", share < 0.00095 ? 2 : share < 0.0995,
                 100 * share);
    return label;
}

struct label phrase_spread(struct estimate estimate)
{
    /* The wider side, so that the figure covers an interval that is lopsided. */
    const double share =
        fmax(estimate.high - estimate.median, estimate.median - estimate.low) / estimate.median;
    struct label label = {""};
    if (isfinite(share))
        snprintf(label.text, sizeof label.text, "±%.*f%%", share < 0.0995, fmax(100 * share, 0.1));
    return label;
}
