#include "plan/free_params.h"

#include "base/memory.h"
#include "base/text.h"
#include "plan/keys.h"
#include "plan/plan.h"
#include "plan/value.h"

#include <ctype.h>
#include <stdlib.h>

/* Words are looked up one by one. */
enum { MOST_WORDS = 1000 };

/* What the values of one parameter have in common so far. */
struct survey {
    unsigned kinds; /* a bit for each kind that all of them can be read as */
    char **words;   /* each of them, until there are too many */
    size_t word_count;
};

static bool is_plain(const char *text, const char *forbidden)
{
    for (const char *at = text; *at; at++)
        if (iscntrl((unsigned char)*at) || strchr(forbidden, *at))
            return false;
    return *text && strlen(text) <= PLAN_MAX_NAME_BYTES;
}

static bool note_value(struct survey *survey, const char *text, struct error *error)
{
    unsigned kinds;
    char *word = value_free_word(text, &kinds);
    survey->kinds &= kinds;
    const bool plain = is_plain(word, "");
    bool kept = plain && survey->word_count <= MOST_WORDS;
    for (size_t i = 0; kept && i < survey->word_count; i++)
        kept = !text_equal(survey->words[i], word);
    if (kept) {
        survey->words = memory_extend(survey->words, survey->word_count, sizeof *survey->words);
        survey->words[survey->word_count++] = word;
    } else {
        free(word);
    }
    return plain || error_set(error, "a value must have 1 to %d bytes, and no control character",
                              PLAN_MAX_NAME_BYTES);
}

static bool note_item(struct survey *survey, const struct reader *reader, const cJSON *item)
{
    char *text = value_item_text(item);
    const bool noted = text ? note_value(survey, text, reader->error)
                            : error_set(reader->error, "expected a number, a text, true or false");
    free(text);
    return noted || reader_locate(reader, item);
}

static bool note_items(struct survey *survey, const struct reader *reader, const cJSON *items)
{
    for (const cJSON *item = reader_first(items); item; item = reader_next(items, item)) {
        if (!cJSON_IsObject(item) && !note_item(survey, reader, item))
            return false;
        for (const cJSON *bound = item->child; bound; bound = bound->next)
            if (keyword_index(KEYWORDS(range_keys), bound->string) != RANGE_TIMES &&
                !note_item(survey, reader, bound))
                return false;
    }
    return true;
}

/* An error in a --set is reported when it is applied. */
static void note_set(struct survey *survey, const struct param *param, const char *set)
{
    char *copy = text_copy(set), *rest = copy;
    const char *const names[] = {param->name, NULL};
    if (keyword_index(KEYWORDS(names), strsep(&rest, "=")) == 0)
        while (rest)
            note_value(survey, strsep(&rest, ","), &(struct error){0});
    free(copy);
}

static bool choose_kind(struct param *param, const struct reader *reader, const cJSON *grids,
                        const char *const *sets)
{
    struct survey survey = {.kinds = ~0U};
    const char *const names[] = {param->name, NULL};
    bool read = true;
    for (const cJSON *grid = reader_first(grids); grid; grid = reader_next(grids, grid))
        for (const cJSON *member = grid->child; read && member; member = member->next)
            if (keyword_index(KEYWORDS(names), member->string) == 0)
                read = note_items(&survey, reader, member);
    for (; sets && *sets; sets++)
        note_set(&survey, param, *sets);

    param->kind = survey.kinds ? (enum param_kind)__builtin_ctz(survey.kinds) : PARAM_WORD;
    param->max = INT64_MAX;
    param->is_free = true;
    survey.words = memory_extend(survey.words, survey.word_count, sizeof *survey.words);
    if (param->kind == PARAM_WORD) {
        param->words = (const char *const *)survey.words;
        return read &&
               (survey.word_count <= MOST_WORDS ||
                reader_reject(reader, grids, "\"%s\" has over %d values that are not numbers",
                              param->name, MOST_WORDS));
    }
    for (size_t i = 0; i < survey.word_count; i++)
        free(survey.words[i]);
    free(survey.words);
    return read;
}

static bool add_name(struct param *params, const struct reader *reader, const cJSON *member)
{
    const size_t index = keyword_index(KEYWORDS(params), member->string);
    if (params[index].name)
        return true;
    if (index == SUITE_MAX_PARAMS)
        return reader_reject(reader, member, "more than %d parameters", SUITE_MAX_PARAMS);
    size_t length;
    const char *start = keyword_trim(member->string, &length);
    params[index].name = text_format("%.*s", (int)length, start);
    return is_plain(params[index].name, "/=") ||
           reader_reject(reader, member, "a name must have 1 to %d bytes, and no \"/\" or \"=\"",
                         PLAN_MAX_NAME_BYTES);
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const struct param *)a)->name, ((const struct param *)b)->name);
}

bool free_params_read(struct free_params **table, const struct suite *suite,
                      const struct reader *reader, const cJSON *grids, const char *const *sets)
{
    *table = memory_new(1, sizeof **table);
    struct param *params = (*table)->params;
    (*table)->suite = *suite;
    (*table)->suite.params = params;
    for (const cJSON *grid = reader_first(grids); grid; grid = reader_next(grids, grid)) {
        if (!cJSON_IsObject(grid))
            return reader_reject(reader, grid, "expected an object: {...}");
        for (const cJSON *member = grid->child; member; member = member->next)
            if (!add_name(params, reader, member))
                return false;
    }

    /* So that an id does not depend on the order of a config's keys. */
    qsort(params, keyword_count(KEYWORDS(params)), sizeof *params, by_name);
    for (struct param *param = params; param->name; param++)
        if (!choose_kind(param, reader, grids, sets))
            return false;
    return true;
}

void free_params_free(struct free_params *table)
{
    for (size_t i = 0; table && table->params[i].name; i++) {
        const struct param *param = &table->params[i];
        for (size_t k = 0; param->words && param->words[k]; k++)
            free((char *)param->words[k]);
        free((void *)param->words);
        free((char *)param->name);
    }
    free(table);
}
