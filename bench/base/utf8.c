#include "base/utf8.h"

#include <string.h>
#include <utf8proc.h>

struct character utf8_at(const char *at)
{
    int32_t code;
    const utf8proc_ssize_t length =
        utf8proc_iterate((const uint8_t *)at, (utf8proc_ssize_t)strnlen(at, 4), &code);
    return (struct character){code, length > 0 ? (size_t)length : 1};
}

size_t utf8_span(const char *text)
{
    size_t span = 0;
    for (struct character next; (next = utf8_at(text + span)).code >= 0;)
        span += next.length;
    return span;
}
