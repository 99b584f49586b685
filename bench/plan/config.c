#include "plan/config.h"

#include "base/file.h"
#include "base/json.h"
#include "base/memory.h"
#include "base/text.h"
#include "plan/value.h"

#include <ctype.h>
#include <stdlib.h>

bool load_add(struct load *load, const struct grid *grid, struct error *error)
{
    const size_t cases = grid_case_count(grid), list = grid_list(grid);
    load->cases = size_add(load->cases, cases);
    if (load->cases > PLAN_MAX_CASES)
        return error_set(error, "more than the limit of %s cases",
                         units_count(PLAN_MAX_CASES).text);
    load->list_entries += list < grid->axis_count ? cases * grid->axes[list].count : 0;
    return load->list_entries <= PLAN_MAX_SWEPT_ENTRIES ||
           error_set(error, "more than the limit of %s list entries, summed over the cases",
                     units_count(PLAN_MAX_SWEPT_ENTRIES).text);
}

bool entry_locate(const struct entry *entry, struct error *error)
{
    return error_locate(error, "%s: benchmarks[%zu]", entry->file, entry->index);
}

static bool is_text(const struct reader *reader, const cJSON *item)
{
    return cJSON_IsString(item) || reader_reject(reader, item, "expected text in quotes");
}

/* Adds the item, if there is one, to what `*text` holds. */
static bool read_text(const struct reader *reader, const cJSON *item, const char *joint,
                      char **text)
{
    if (!item)
        return true;
    if (!is_text(reader, item))
        return false;
    text_append(text, "%s%s", *text ? joint : "", item->valuestring);
    return true;
}

static bool read_measure(const struct reader *reader, const cJSON *object, int64_t *measure)
{
    const cJSON *members[MEASURE_KEYS] = {0};
    if (object && !reader_members(reader, object, KEYWORDS(measure_params), members))
        return false;
    /* A `rounds` that is inherited from the top level would make these two settings meaningless. */
    if (members[MEASURE_PRECISION] || members[MEASURE_MAX_TIME])
        measure[MEASURE_ROUNDS] = 0;
    for (size_t i = 0; i < MEASURE_KEYS; i++)
        if (members[i] && !reader_value(reader, members[i], &measure_params[i], &measure[i]))
            return false;
    return true;
}

static bool read_name(const struct reader *reader, const cJSON *item, struct benchmark *benchmark)
{
    if (item && !is_text(reader, item))
        return false;
    size_t length;
    const char *name = keyword_trim(item ? item->valuestring : benchmark->suite->name, &length);
    if (length == 0 || length > PLAN_MAX_NAME_BYTES)
        return reader_reject(reader, item, "a name must have 1 to %d bytes", PLAN_MAX_NAME_BYTES);
    for (size_t i = 0; i < length; i++) {
        if (name[i] == '/')
            return reader_reject(
                reader, item, "a name cannot contain \"/\", which separates the parts of a row id");
        if (iscntrl((unsigned char)name[i]))
            return reader_reject(reader, item, "a name cannot contain a control character");
    }
    benchmark->name = text_format("%.*s", (int)length, name);
    return true;
}

static bool read_strategies(const struct reader *reader, const cJSON *items, struct entry *entry)
{
    const struct strategy *strategies = entry->benchmark.suite->strategies;
    entry->names_strategies = items;
    for (size_t i = 0; !items && strategies[i].name; i++)
        if (!strategies[i].opt_in)
            lineup_add(&entry->strategies, &strategies[i]);
    for (const cJSON *item = reader_first(items); item; item = reader_next(items, item)) {
        size_t index;
        if (!reader_keyword(reader, item, KEYWORDS(strategies), "strategy", &index))
            return false;
        if (lineup_has(entry->strategies, &strategies[index]))
            return reader_reject(reader, item, "\"%s\" is named twice", strategies[index].name);
        lineup_add(&entry->strategies, &strategies[index]);
    }
    return entry->strategies.count || reader_reject(reader, items, "the list is empty");
}

static bool read_baseline(const struct reader *reader, const cJSON *item, struct entry *entry)
{
    const struct strategy *strategies = entry->benchmark.suite->strategies;
    size_t index;
    if (!item)
        return true;
    if (!reader_keyword(reader, item, KEYWORDS(strategies), "strategy", &index))
        return false;
    entry->benchmark.baseline = &strategies[index];
    return lineup_has(entry->strategies, &strategies[index]) ||
           reader_reject(reader, item, "\"%s\" does not run; add it to \"strategies\"",
                         strategies[index].name);
}

static bool read_rank_by(const struct reader *reader, const cJSON *item,
                         struct benchmark *benchmark)
{
    const struct rankings rankings = suite_rankings(benchmark->suite);
    size_t index = 0;
    if (item && !reader_keyword(reader, item, KEYWORDS(rankings.names), "metric or phase", &index))
        return false;
    benchmark->rank_by = rankings.names[index];
    return true;
}

static bool read_grids(const struct reader *reader, const cJSON *benchmark, const cJSON *items,
                       struct entry *entry, struct load *load)
{
    const cJSON *item = reader_first(items);
    if (items && !item)
        return reader_reject(reader, items, "the list is empty");
    do {
        entry->grids = memory_extend(entry->grids, entry->grid_count, sizeof *entry->grids);
        struct grid *grid = &entry->grids[entry->grid_count++];
        if (!grid_read(grid, entry->benchmark.suite->params, reader, item))
            return false;
        if (!load_add(load, grid, reader->error))
            return reader_locate(reader, item ? item : benchmark);
    } while ((item = reader_next(items, item)));
    return true;
}

static bool read_entry(const struct reader *reader, const cJSON *object,
                       const struct suite *const *suites, struct entry *entry,
                       struct config *config)
{
    const cJSON *members[BENCHMARK_KEYS] = {0};
    if (!reader_members(reader, object, KEYWORDS(benchmark_keys), members))
        return false;
    const cJSON *suite = members[BENCHMARK_SUITE];
    if (!suite)
        return reader_reject(reader, object, "\"suite\" is missing");
    if (!is_text(reader, suite))
        return false;
    if (!suite_find(suites, suite->valuestring, &entry->benchmark.suite, reader->error))
        return reader_locate(reader, suite);
    if (!entry->benchmark.suite->strategies->name)
        return reader_reject(reader, suite, "\"%s\" runs a plug-in's tasks; give one with --plugin",
                             entry->benchmark.suite->name);
    if (entry->benchmark.suite->free_params) {
        if (!free_params_read(&entry->free_params, entry->benchmark.suite, reader,
                              members[BENCHMARK_PARAMS], config->sets))
            return false;
        entry->benchmark.suite = &entry->free_params->suite;
    }
    return read_name(reader, members[BENCHMARK_NAME], &entry->benchmark) &&
           read_text(reader, members[BENCHMARK_TITLE], "", &entry->title) &&
           read_text(reader, members[BENCHMARK_DESCRIPTION], "", &entry->description) &&
           read_strategies(reader, members[BENCHMARK_STRATEGIES], entry) &&
           read_baseline(reader, members[BENCHMARK_BASELINE], entry) &&
           read_rank_by(reader, members[BENCHMARK_RANK_BY], &entry->benchmark) &&
           read_measure(reader, members[BENCHMARK_MEASURE], entry->measure) &&
           read_text(reader, members[BENCHMARK_SITE], "", &entry->site) &&
           traced_read(reader, members[BENCHMARK_TRACED], &entry->traced) &&
           read_grids(reader, object, members[BENCHMARK_PARAMS], entry, &config->load);
}

static bool read_root(const struct reader *reader, struct config *config,
                      const struct suite *const *suites, const char *file)
{
    if (json_member(reader->root, "format") && json_member(reader->root, "cases"))
        return error_set(
            reader->error,
            "this is a result, not a config; its \"config\" member is the config that it ran");
    if (json_member(reader->root, "traceEvents"))
        return error_set(reader->error,
                         "this is a trace, not a config; `gpubench import` turns it into one");

    struct entry blank = {.file = file};
    for (size_t i = 0; i < MEASURE_KEYS; i++)
        blank.measure[i] = value_default(&measure_params[i]);
    /* Two builds need all of this time only if their ratio is close to the threshold. If it is too
     * short, the result is undecided. */
    blank.measure[MEASURE_MAX_TIME] *= config->paired ? 2 : 1;
    const cJSON *members[TOP_KEYS] = {0};
    if (!reader_members(reader, reader->root, KEYWORDS(top_keys), members) ||
        (members[TOP_SCHEMA] && !is_text(reader, members[TOP_SCHEMA])) ||
        !read_text(reader, members[TOP_TITLE], "; ", &config->title) ||
        !read_text(reader, members[TOP_DESCRIPTION], "\n\n", &config->description) ||
        !read_measure(reader, members[TOP_MEASURE], blank.measure))
        return false;

    const cJSON *benchmarks = members[TOP_BENCHMARKS];
    if (!benchmarks)
        return reader_reject(reader, reader->root, "\"benchmarks\" is missing");
    if (!cJSON_IsArray(benchmarks) || !benchmarks->child)
        return reader_reject(reader, benchmarks, "expected a list of one benchmark or more");
    for (const cJSON *item = benchmarks->child; item; item = item->next, blank.index++) {
        config->entries = memory_extend(config->entries, config->entry_count, sizeof blank);
        struct entry *entry = &config->entries[config->entry_count++];
        *entry = blank;
        if (!read_entry(reader, item, suites, entry, config))
            return false;
    }
    return true;
}

bool config_read(struct config *config, const struct suite *const *suites, const char *path,
                 struct error *error)
{
    size_t length;
    char *text = file_read(path, PLAN_MAX_FILE_BYTES, &length, error);
    if (!text)
        return false;
    struct json_budget budget = {PLAN_MAX_JSON_ITEMS, config->json_items};
    cJSON *root = json_parse_within(text, length, &budget, error);
    config->json_items = budget.used;
    free(text);

    const bool read =
        root && read_root(&(struct reader){root, error}, config, suites, file_name(path));
    cJSON_Delete(root);
    return read || error_locate(error, "%s", file_name(path));
}

void config_free(struct config *config)
{
    for (size_t i = 0; i < config->entry_count; i++) {
        struct entry *entry = &config->entries[i];
        for (size_t j = 0; j < entry->grid_count; j++)
            grid_free(&entry->grids[j]);
        free(entry->grids);
        free_params_free(entry->free_params);
        lineup_free(&entry->strategies);
        free(entry->title);
        free(entry->description);
        free(entry->site);
        free(entry->benchmark.name);
    }
    free(config->entries);
    free(config->title);
    free(config->description);
}
