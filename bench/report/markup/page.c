#include "report/markup/page.h"

#include "base/memory.h"
#include "base/text.h"
#include "report/markup/escape.h"
#include "report/markup/glyph.h"

#include <stdlib.h>

enum { INDENT = 2 };

struct sentence *sentences_add(struct sentences *sentences, enum tone tone, char *text)
{
    sentences->items = memory_extend(sentences->items, sentences->count, sizeof *sentences->items);
    struct sentence *sentence = &sentences->items[sentences->count++];
    sentence->text = text;
    sentence->tone = tone;
    return sentence;
}

void sentences_free(struct sentences *sentences)
{
    for (size_t i = 0; i < sentences->count; i++) {
        free(sentences->items[i].text);
        free(sentences->items[i].subject);
        free(sentences->items[i].anchor);
        free(sentences->items[i].aside);
    }
    free(sentences->items);
    *sentences = (struct sentences){0};
}

static void wrap(FILE *stream, int indent, int later_indent, enum tone tone, const char *text)
{
    for (; *text; indent = later_indent) {
        char *line = glyph_line(&text, (size_t)(TERMINAL_COLUMNS - indent));
        fprintf(stream, "%*s", indent, "");
        markup_write(stream, MARKUP_TERMINAL, tone, line);
        fputc('\n', stream);
        free(line);
    }
}

/* The length of the name between backquotes that starts at `text`, or 0. Markdown cannot escape
 * anything there, so such a name has nothing that could make a tag, a link or a table's cell. */
static size_t code_length(const char *text)
{
    if (*text != '`' || text[1] == ' ')
        return 0;
    const char *end = text + 1;
    for (const char *next = end; *end && !strchr("`<>[]\\|", *end); end = next)
        if (glyph_next(&next).bytes != end)
            return 0;
    return *end == '`' && end[-1] != ' ' ? (size_t)(end - text - 1) : 0;
}

static void prose(struct page page, const char *text)
{
    while (*text) {
        size_t length = 0;
        while (text[length] && !code_length(text + length))
            length++;
        char *words = memory_require(strndup(text, length));
        const size_t blanks = strspn(words, " ");
        fputs(blanks ? " " : "", page.stream);
        markup_write(page.stream, page.markup, TONE_PLAIN, words + blanks);
        free(words);
        text += length;

        length = code_length(text);
        if (length) {
            const bool html = page.markup == MARKUP_HTML;
            char *code = memory_require(strndup(text + 1, length));
            fputs(html ? "<code>" : "`", page.stream);
            (html ? escape_xml : escape_plain)(page.stream, code);
            fputs(html ? "</code>" : "`", page.stream);
            free(code);
            text += length + 2;
        }
    }
}

void page_heading(struct page page, int level, const char *anchor, const char *text)
{
    if (page.markup == MARKUP_TERMINAL) {
        fputs(level > 1 ? "\n" : "", page.stream);
        wrap(page.stream, 0, 0, TONE_STRONG, text);
        return;
    }
    if (page.markup == MARKUP_HTML)
        fprintf(page.stream, "<h%d>", level);
    else
        fprintf(page.stream, "%.*s ", level, "######");
    if (anchor)
        fprintf(page.stream, "<a id=\"%s\"></a>", anchor);
    markup_write(page.stream, page.markup, TONE_PLAIN, text);
    fprintf(page.stream, page.markup == MARKUP_HTML ? "</h%d>\n" : "\n\n", level);
}

void page_caption(struct page page, const char *text)
{
    if (page.markup == MARKUP_TERMINAL) {
        wrap(page.stream, 0, 0, TONE_FAINT, text);
        return;
    }
    fputs(page.markup == MARKUP_HTML ? "<p class=\"caption\">" : "", page.stream);
    markup_write(page.stream, page.markup, TONE_FAINT, text);
    fputs(page.markup == MARKUP_HTML ? "</p>\n" : "\n\n", page.stream);
}

static void open_element(struct page page, const char *tag, enum tone tone)
{
    fprintf(page.stream, "<%s class=\"%s\">", tag, markup_class(tone));
}

void page_paragraph(struct page page, enum tone tone, const char *text)
{
    if (page.markup == MARKUP_TERMINAL) {
        wrap(page.stream, 0, 0, tone, text);
        return;
    }
    if (page.markup == MARKUP_HTML)
        open_element(page, "p", tone);
    else if (tone == TONE_WARNING)
        fputs("> ", page.stream);
    prose(page, text);
    fputs(page.markup == MARKUP_HTML ? "</p>\n" : "\n\n", page.stream);
}

void page_command(struct page page, const char *command)
{
    const bool html = page.markup == MARKUP_HTML;
    /* No text can end a block that is made by its indent, as backquotes could end a fenced one. */
    fputs(html ? "<pre>" : "    ", page.stream);
    (html ? escape_xml : escape_plain)(page.stream, command);
    fputs(html ? "</pre>\n" : "\n\n", page.stream);
}

static void link_to(struct page page, const char *anchor, enum tone tone, const char *text)
{
    const bool html = page.markup == MARKUP_HTML;
    if (anchor)
        fprintf(page.stream, html ? "<a href=\"#%s\">" : "[", anchor);
    markup_write(page.stream, page.markup, tone, text);
    if (anchor)
        fprintf(page.stream, html ? "</a>" : "](#%s)", anchor);
}

void page_link(struct page page, const char *anchor, const char *text)
{
    fputs(page.markup == MARKUP_HTML ? "<p class=\"caption\">" : "", page.stream);
    link_to(page, anchor, TONE_PLAIN, text);
    fputs(page.markup == MARKUP_HTML ? "</p>\n" : "\n\n", page.stream);
}

void page_contents(struct page page, const struct link *links, size_t count)
{
    const bool html = page.markup == MARKUP_HTML;
    fputs(html ? "<nav><ul>\n" : "", page.stream);
    for (size_t i = 0; i < count; i++) {
        const int depth = links[i].depth, next = i + 1 < count ? links[i + 1].depth : 0;
        fputs(html ? "<li>" : depth ? "  - " : "- ", page.stream);
        link_to(page, links[i].anchor, TONE_PLAIN, links[i].text);
        if (html)
            fputs(next > depth ? "<ul>" : next < depth ? "</li></ul></li>" : "</li>", page.stream);
        fputc('\n', page.stream);
    }
    fputs(html ? "</ul></nav>\n" : "\n", page.stream);
}

static void aside(struct page page, const char *text)
{
    fputs(page.markup == MARKUP_HTML ? "<p class=\"aside\">" : "<sub>", page.stream);
    prose(page, text);
    fputs(page.markup == MARKUP_HTML ? "</p>" : "</sub>", page.stream);
}

void page_aside(struct page page, char *text)
{
    if (text) {
        aside(page, text);
        fputs("\n\n", page.stream);
    }
    free(text);
}

static void list_item(struct page page, const struct sentence *sentence)
{
    if (page.markup == MARKUP_TERMINAL) {
        char *whole = sentence->subject ? text_format("%s: ", sentence->subject) : NULL;
        text_append(&whole, "%s", sentence->text);
        wrap(page.stream, INDENT, 2 * INDENT, sentence->tone, whole);
        free(whole);
        return;
    }
    if (page.markup == MARKUP_HTML)
        open_element(page, "li", sentence->tone);
    else
        fputs("- ", page.stream);
    if (sentence->subject) {
        link_to(page, sentence->anchor, TONE_STRONG, sentence->subject);
        fputs(": ", page.stream);
    }
    prose(page, sentence->text);
    if (sentence->aside) {
        fputs(page.markup == MARKUP_HTML ? "" : "<br>", page.stream);
        aside(page, sentence->aside);
    }
    fputs(page.markup == MARKUP_HTML ? "</li>\n" : "\n", page.stream);
}

void page_list(struct page page, struct sentences *sentences)
{
    static const struct {
        const char *before, *after;
    } ends[] = {
        [MARKUP_TERMINAL] = {"\n", ""},
        [MARKUP_MARKDOWN] = {"", "\n"},
        [MARKUP_HTML] = {"<ul>\n", "</ul>\n"},
    };
    if (!sentences->count)
        return;
    fputs(ends[page.markup].before, page.stream);
    for (size_t i = 0; i < sentences->count; i++)
        list_item(page, &sentences->items[i]);
    fputs(ends[page.markup].after, page.stream);
    sentences_free(sentences);
}

void page_table(struct page page, struct table *table)
{
    if (table->cell_count) {
        fputs(page.markup == MARKUP_TERMINAL ? "\n" : "", page.stream);
        table_write(table, page.stream, page.markup);
        fputs(page.markup == MARKUP_MARKDOWN ? "\n" : "", page.stream);
    }
    table_free(table);
}

void page_fold(struct page page, const char *summary)
{
    if (page.markup == MARKUP_TERMINAL)
        return;
    fputs("<details><summary>", page.stream);
    escape_xml(page.stream, summary);
    fputs("</summary>\n\n", page.stream);
}

void page_unfold(struct page page)
{
    fputs(page.markup == MARKUP_TERMINAL ? "" : "</details>\n\n", page.stream);
}
