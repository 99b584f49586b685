#include "plan/reader.h"

#include "base/json.h"
#include "plan/value.h"

#include <stdarg.h>
#include <stdio.h>

bool reader_locate(const struct reader *reader, const cJSON *item)
{
    return json_locate(reader->error, reader->root, item);
}

bool reader_reject(const struct reader *reader, const cJSON *item, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reader->error->text, sizeof reader->error->text, format, arguments);
    va_end(arguments);
    return reader_locate(reader, item);
}

bool reader_members(const struct reader *reader, const cJSON *object, struct keywords keys,
                    const cJSON **members)
{
    if (!cJSON_IsObject(object))
        return reader_reject(reader, object, "expected an object: {...}");
    for (const cJSON *member = object->child; member; member = member->next) {
        size_t index;
        if (!keyword_find(keys, member->string, "key", &index, reader->error))
            return reader_locate(reader, object);
        if (members[index])
            return reader_reject(reader, object, "the key \"%s\" is repeated",
                                 keyword_at(keys, index));
        members[index] = member;
    }
    return true;
}

bool reader_keyword(const struct reader *reader, const cJSON *item, struct keywords keywords,
                    const char *what, size_t *index)
{
    if (!cJSON_IsString(item))
        return reader_reject(reader, item, "expected a word such as \"%s\"",
                             keyword_at(keywords, 0));
    return keyword_find(keywords, item->valuestring, what, index, reader->error) ||
           reader_locate(reader, item);
}

bool reader_value(const struct reader *reader, const cJSON *item, const struct param *param,
                  int64_t *number)
{
    return value_read(param, item, number, reader->error) || reader_locate(reader, item);
}
