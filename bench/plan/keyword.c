#include "plan/keyword.h"

#include "base/text.h"

#include <ctype.h>

const char *keyword_at(struct keywords keywords, size_t index)
{
    if (!keywords.rows)
        return NULL;
    return *(const char *const *)((const char *)keywords.rows + index * keywords.row_bytes);
}

size_t keyword_count(struct keywords keywords)
{
    size_t count = 0;
    while (keyword_at(keywords, count))
        count++;
    return count;
}

const char *keyword_trim(const char *text, size_t *length)
{
    while (isspace((unsigned char)*text))
        text++;
    *length = strlen(text);
    while (*length > 0 && isspace((unsigned char)text[*length - 1]))
        --*length;
    return text;
}

size_t keyword_index(struct keywords keywords, const char *text)
{
    size_t length, index = 0;
    text = keyword_trim(text, &length);
    for (const char *name; (name = keyword_at(keywords, index)); index++)
        if (strncasecmp(name, text, length) == 0 && name[length] == '\0')
            break;
    return index;
}

bool keyword_find(struct keywords keywords, const char *text, const char *what, size_t *index,
                  struct error *error)
{
    *index = keyword_index(keywords, text);
    if (keyword_at(keywords, *index))
        return true;
    struct nearest nearest = {.typed = text};
    for (size_t i = 0; i < *index; i++)
        nearest_offer(&nearest, keyword_at(keywords, i));
    return nearest_reject(&nearest, what, error);
}
