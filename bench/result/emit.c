#include "result/emit.h"

#include "base/memory.h"
#include "base/utf8.h"

cJSON *emit_object(void)
{
    return memory_require(cJSON_CreateObject());
}

cJSON *emit_list(void)
{
    return memory_require(cJSON_CreateArray());
}

cJSON *emit_item(cJSON *list)
{
    cJSON *item = emit_object();
    cJSON_AddItemToArray(list, item);
    return item;
}

double emit_rounded(double number, int places)
{
    const double scale = pow(10, places);
    return number == floor(number) ? number : round(number * scale) / scale;
}

void emit_number(cJSON *object, const char *key, double number, int places)
{
    memory_require(cJSON_AddNumberToObject(object, key, emit_rounded(number, places)));
}

void emit_text(cJSON *object, const char *key, const char *text)
{
    memory_require(text ? cJSON_AddStringToObject(object, key, text)
                        : cJSON_AddNullToObject(object, key));
}

void emit_texts(cJSON *object, const char *key, char *const *texts, size_t count)
{
    cJSON *list = cJSON_AddArrayToObject(object, key);
    for (size_t i = 0; i < count; i++)
        cJSON_AddItemToArray(list, memory_require(cJSON_CreateString(texts[i])));
}

cJSON *emit_estimate(cJSON *object, const char *key, struct estimate estimate, int places)
{
    cJSON *member = cJSON_AddObjectToObject(object, key);
    emit_number(member, "median", estimate.median, places);
    emit_number(member, "low", estimate.low, places);
    emit_number(member, "high", estimate.high, places);
    return member;
}

char *emit_line(const cJSON *json)
{
    char *text = memory_require(cJSON_PrintUnformatted(json));
    for (char *at = text; *(at += utf8_span(at));)
        *at = '?';
    return text;
}

void emit_print(FILE *stream, const cJSON *json)
{
    char *text = emit_line(json);
    fputs(text, stream);
    cJSON_free(text);
}

static void print_key(FILE *stream, const char *before, const cJSON *member)
{
    fputs(before, stream);
    if (!member->string)
        return;
    emit_print(stream, &(cJSON){.type = cJSON_String, .valuestring = member->string});
    fputc(':', stream);
}

void emit_document(FILE *stream, cJSON *json)
{
    fputc(cJSON_IsArray(json) ? '[' : '{', stream);
    const cJSON *member, *item;
    cJSON_ArrayForEach (member, json) {
        print_key(stream, member == json->child ? "\n " : ",\n ", member);
        if (!cJSON_IsArray(member) || !member->child) {
            emit_print(stream, member);
            continue;
        }
        cJSON_ArrayForEach (item, member) {
            fputs(item == member->child ? "[\n  " : ",\n  ", stream);
            emit_print(stream, item);
        }
        fputc(']', stream);
    }
    fputs(cJSON_IsArray(json) ? "\n]\n" : "\n}\n", stream);
    cJSON_Delete(json);
}
