#include "base/utf8.h"

size_t utf8_length(const char *at)
{
    static const unsigned least[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    const unsigned lead = (unsigned char)*at;
    if (lead < 0x80)
        return 1;
    if (lead < 0xC0 || lead >= 0xF8)
        return 0;
    const size_t length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
    unsigned code = lead & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        if (!utf8_is_continuation(at[i]))
            return 0;
        code = code << 6 | ((unsigned char)at[i] & 0x3FU);
    }
    const bool surrogate = code >= 0xD800 && code <= 0xDFFF;
    return code >= least[length] && code <= 0x10FFFF && !surrogate ? length : 0;
}

size_t utf8_span(const char *text)
{
    size_t span = 0;
    for (size_t length; text[span] && (length = utf8_length(text + span));)
        span += length;
    return span;
}
