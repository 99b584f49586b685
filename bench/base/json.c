#include "base/json.h"

#include "base/file.h"
#include "base/json_syntax.h"
#include "base/memory.h"
#include "base/text.h"

#include <stdint.h>
#include <stdlib.h>

static int compare_keys(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static const char *repeated_key(const cJSON *object)
{
    const char **keys = memory_new((size_t)cJSON_GetArraySize(object), sizeof *keys);
    size_t count = 0;
    for (const cJSON *member = object->child; member; member = member->next)
        keys[count++] = member->string;
    qsort(keys, count, sizeof *keys, compare_keys);

    const char *repeated = NULL;
    for (size_t i = 1; !repeated && i < count; i++)
        repeated = text_equal(keys[i - 1], keys[i]) ? keys[i] : NULL;
    free(keys);
    return repeated;
}

/* `trail` leads from the root to the item at `depth`. */
static bool locate(struct error *error, const cJSON *const *trail, size_t depth)
{
    char *path = NULL;
    for (size_t level = 1; level <= depth; level++) {
        size_t index = 0;
        for (const cJSON *item = trail[level - 1]->child; item != trail[level]; item = item->next)
            index++;
        if (trail[level]->string)
            text_append(&path, "%s%.60s", path ? "." : "", trail[level]->string);
        else
            text_append(&path, "[%zu]", index);
    }
    error_locate(error, "%s", path ? path : "top level");
    free(path);
    return false;
}

static bool keys_are_distinct(const cJSON *root, struct error *error)
{
    const cJSON *trail[JSON_MAX_DEPTH + 1] = {root};
    for (size_t depth = 0; trail[depth];) {
        const cJSON *item = trail[depth];
        const char *repeated = item->child && item->child->string ? repeated_key(item) : NULL;
        if (repeated) {
            error_set(error, "the key \"%.200s\" is repeated", repeated);
            return locate(error, trail, depth);
        }
        if (item->child) {
            trail[++depth] = item->child;
            continue;
        }
        while (depth > 0 && !trail[depth]->next)
            depth--;
        trail[depth] = trail[depth]->next;
    }
    return true;
}

cJSON *json_parse_within(char *text, size_t length, struct json_budget *budget, struct error *error)
{
    if (!json_syntax_clean(text, length, budget, error))
        return NULL;
    cJSON *root = memory_require(cJSON_Parse(text));
    if (keys_are_distinct(root, error))
        return root;
    cJSON_Delete(root);
    return NULL;
}

cJSON *json_parse(char *text, size_t length, struct error *error)
{
    return json_parse_within(text, length, &(struct json_budget){.limit = SIZE_MAX}, error);
}

cJSON *json_read(const char *path, size_t limit_bytes, struct error *error)
{
    size_t length;
    char *text = file_read(path, limit_bytes, &length, error);
    if (!text)
        return NULL;
    cJSON *root = json_parse(text, length, error);
    free(text);
    if (!root)
        error_locate(error, "%s", file_name(path));
    return root;
}
