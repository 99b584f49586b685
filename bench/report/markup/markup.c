#include "report/markup/markup.h"

#include "base/text.h"
#include "report/markup/escape.h"

#include <stdlib.h>
#include <unistd.h>

static const struct {
    const char *colour, *class;
    bool bold;
} tones[] = {
    [TONE_PLAIN] = {"0", "plain", false},      [TONE_STRONG] = {"1", "strong", true},
    [TONE_GOOD] = {"1;32", "good", true},      [TONE_BAD] = {"1;31", "bad", true},
    [TONE_WARNING] = {"33", "warning", false}, [TONE_FAINT] = {"2", "faint", false},
};

const char *markup_class(enum tone tone)
{
    return tones[tone].class;
}

static bool takes_colour(FILE *stream)
{
    const char *refusal = getenv("NO_COLOR"), *terminal = getenv("TERM");
    return !(refusal && *refusal) && !(terminal && text_equal(terminal, "dumb")) &&
           isatty(fileno(stream));
}

void markup_write(FILE *stream, enum markup markup, enum tone tone, const char *text)
{
    const bool marked = tone != TONE_PLAIN && *text;
    if (markup == MARKUP_MARKDOWN) {
        const char *mark = marked && tones[tone].bold ? "**" : "";
        fputs(mark, stream);
        escape_markdown(stream, text);
        fputs(mark, stream);
    } else if (markup == MARKUP_HTML) {
        if (marked)
            fprintf(stream, "<span class=\"%s\">", tones[tone].class);
        escape_xml(stream, text);
        fputs(marked ? "</span>" : "", stream);
    } else {
        const bool coloured = marked && takes_colour(stream);
        if (coloured)
            fprintf(stream, "\033[%sm", tones[tone].colour);
        escape_plain(stream, text);
        fputs(coloured ? "\033[0m" : "", stream);
    }
}
