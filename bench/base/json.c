#include "base/json.h"

#include "base/file.h"
#include "base/json_syntax.h"
#include "base/memory.h"
#include "base/text.h"

#include <stdint.h>
#include <stdlib.h>

static const char *repeated_key(const cJSON *object)
{
    const char **keys = memory_new((size_t)cJSON_GetArraySize(object), sizeof *keys);
    size_t count = 0;
    for (const cJSON *member = object->child; member; member = member->next)
        keys[count++] = member->string;
    const char *repeated = text_repeated(keys, count);
    free(keys);
    return repeated;
}

/* A visit to every item of a tree. `trail` leads from the root to the current one. */
struct walk {
    const cJSON *trail[JSON_MAX_DEPTH + 1];
    size_t depth;
};

static const cJSON *walk_next(struct walk *walk)
{
    const cJSON *child = walk->trail[walk->depth]->child;
    if (child)
        return walk->trail[++walk->depth] = child;
    while (walk->depth > 0 && !walk->trail[walk->depth]->next)
        walk->depth--;
    return walk->trail[walk->depth] = walk->trail[walk->depth]->next;
}

bool json_locate(struct error *error, const cJSON *root, const cJSON *item)
{
    struct walk walk = {{root}};
    for (const cJSON *at = root; at && at != item;)
        at = walk_next(&walk);

    char *path = NULL;
    for (size_t level = 1; level <= walk.depth; level++) {
        const cJSON *step = walk.trail[level];
        size_t index = 0;
        for (const cJSON *at = walk.trail[level - 1]->child; at != step; at = at->next)
            index++;
        if (step->string)
            text_append(&path, "%s%.60s", path ? "." : "", step->string);
        else
            text_append(&path, "[%zu]", index);
    }
    error_locate(error, "%s", path ? path : "top level");
    free(path);
    return false;
}

static bool keys_are_distinct(const cJSON *root, struct error *error)
{
    struct walk walk = {{root}};
    for (const cJSON *item = root; item; item = walk_next(&walk)) {
        const char *repeated = item->child && item->child->string ? repeated_key(item) : NULL;
        if (repeated) {
            error_set(error, "the key \"%.200s\" is repeated", repeated);
            return json_locate(error, root, item);
        }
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
