#include "report/markup/table.h"

#include "base/memory.h"
#include "base/text.h"
#include "report/markup/glyph.h"

#include <stdarg.h>
#include <stdlib.h>

enum { GUTTER = 2, NARROWEST_WRAPPED = 8 };

void table_column(struct table *table, const char *heading, enum align align, unsigned spare)
{
    table->columns = memory_extend(table->columns, table->column_count, sizeof *table->columns);
    table->columns[table->column_count++] = (struct column){text_copy(heading), align, spare};
}

void table_explain(struct table *table, const char *meaning)
{
    table->columns[table->column_count - 1].meaning = meaning;
}

void table_cell(struct table *table, enum tone tone, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = text_format_list(format, arguments);
    va_end(arguments);

    table->cells = memory_extend(table->cells, table->cell_count, sizeof *table->cells);
    table->cells[table->cell_count++] = (struct cell){text, tone};
}

void table_skip(struct table *table, size_t count)
{
    for (size_t i = 0; i < count; i++)
        table_cell(table, TONE_PLAIN, "%s", "");
}

void table_free(struct table *table)
{
    for (size_t i = 0; i < table->column_count; i++)
        free(table->columns[i].heading);
    for (size_t i = 0; i < table->cell_count; i++)
        free(table->cells[i].text);
    free(table->columns);
    free(table->cells);
    *table = (struct table){0};
}

/* A table on its way out. A column of width 0 is not shown. */
struct layout {
    const struct table *table;
    FILE *stream;
    size_t *widths;
};

static size_t *measure(const struct table *table)
{
    size_t *widths = memory_new(table->column_count, sizeof *widths);
    for (size_t i = 0; i < table->cell_count; i++) {
        size_t *width = &widths[i % table->column_count];
        *width = size_max(*width, glyph_columns(table->cells[i].text));
    }
    for (size_t i = 0; i < table->column_count; i++)
        if (widths[i])
            widths[i] = size_max(widths[i], glyph_columns(table->columns[i].heading));
    return widths;
}

/* Takes one step towards the terminal's width. False once it fits, or cannot. */
static bool narrow(const struct layout *layout)
{
    const struct column *columns = layout->table->columns;
    size_t *widths = layout->widths, total = 0, widest = 0, sparest = 0;
    unsigned spare = 0;
    for (size_t i = 0; i < layout->table->column_count; i++) {
        total += widths[i] ? GUTTER + widths[i] : 0;
        widest = widths[i] > widths[widest] ? i : widest;
        if (widths[i] && columns[i].spare >= spare) {
            sparest = i;
            spare = columns[i].spare;
        }
    }
    if (total <= TERMINAL_COLUMNS || (!spare && widths[widest] <= NARROWEST_WRAPPED))
        return false;
    if (widths[widest] > TERMINAL_COLUMNS / 2 || !spare)
        widths[widest] = size_min(widths[widest] - 1, TERMINAL_COLUMNS);
    else
        widths[sparest] = 0;
    return true;
}

/* `widths` is the caller's to free. */
static struct layout lay_out(const struct table *table, FILE *stream, enum markup markup)
{
    const struct layout layout = {table, stream, measure(table)};
    while (markup == MARKUP_TERMINAL && narrow(&layout))
        continue;
    return layout;
}

bool table_shows(const struct table *table, size_t column, enum markup markup)
{
    const struct layout layout = lay_out(table, NULL, markup);
    const bool shown = layout.widths[column] > 0;
    free(layout.widths);
    return shown;
}

/* Writes what fits of each of `rests`, and returns whether any has more. */
static bool terminal_line(const struct layout *layout, const struct cell *cells, const char **rests)
{
    bool more = false;
    size_t blanks = 0; /* held back, so that no line ends in them */
    for (size_t i = 0; i < layout->table->column_count; i++) {
        if (!layout->widths[i])
            continue;
        char *line = glyph_line(&rests[i], layout->widths[i]);
        const size_t slack = layout->widths[i] - glyph_columns(line);
        const bool right = layout->table->columns[i].align == ALIGN_RIGHT;
        blanks += GUTTER + (right ? slack : 0);
        if (*line) {
            fprintf(layout->stream, "%*s", (int)blanks, "");
            markup_write(layout->stream, MARKUP_TERMINAL, cells[i].tone, line);
            blanks = 0;
        }
        blanks += right ? 0 : slack;
        more |= *rests[i] != '\0';
        free(line);
    }
    fputc('\n', layout->stream);
    return more;
}

static void terminal_row(const struct layout *layout, const struct cell *cells, bool heading)
{
    (void)heading;
    const char **rests = memory_new(layout->table->column_count, sizeof *rests);
    for (size_t i = 0; i < layout->table->column_count; i++)
        rests[i] = cells[i].text;
    while (terminal_line(layout, cells, rests))
        continue;
    free(rests);
}

static void markdown_row(const struct layout *layout, const struct cell *cells, bool heading)
{
    for (size_t i = 0; i < layout->table->column_count; i++) {
        if (!layout->widths[i])
            continue;
        fputs("| ", layout->stream);
        markup_write(layout->stream, MARKUP_MARKDOWN, cells[i].tone, cells[i].text);
        fputc(' ', layout->stream);
    }
    fputs("|\n", layout->stream);
    if (!heading)
        return;
    for (size_t i = 0; i < layout->table->column_count; i++)
        if (layout->widths[i])
            fputs(layout->table->columns[i].align == ALIGN_RIGHT ? "|--:" : "|---", layout->stream);
    fputs("|\n", layout->stream);
}

/* A longer cell may wrap, or on a phone it would push the figures out of sight. */
enum { LONGEST_UNBROKEN = 24 };

static void html_row(const struct layout *layout, const struct cell *cells, bool heading)
{
    const char *tag = heading ? "th" : "td";
    fputs("<tr>", layout->stream);
    for (size_t i = 0; i < layout->table->column_count; i++) {
        if (!layout->widths[i])
            continue;
        const bool right = layout->table->columns[i].align == ALIGN_RIGHT;
        const bool is_long = glyph_columns(cells[i].text) > LONGEST_UNBROKEN;
        fprintf(layout->stream, "<%s%s>", tag,
                right     ? " class=\"right\""
                : is_long ? " class=\"long\""
                          : "");
        markup_write(layout->stream, MARKUP_HTML, cells[i].tone, cells[i].text);
        fprintf(layout->stream, "</%s>", tag);
    }
    fputs("</tr>\n", layout->stream);
}

static const struct {
    const char *before, *after;
    void (*row)(const struct layout *layout, const struct cell *cells, bool heading);
} media[] = {
    [MARKUP_TERMINAL] = {"", "", terminal_row},
    [MARKUP_MARKDOWN] = {"", "", markdown_row},
    [MARKUP_HTML] = {"<div class=\"table\"><table>\n", "</table></div>\n", html_row},
};

void table_write(const struct table *table, FILE *stream, enum markup markup)
{
    if (!table->cell_count)
        return;
    const struct layout layout = lay_out(table, stream, markup);

    struct cell *headings = memory_new(table->column_count, sizeof *headings);
    for (size_t i = 0; i < table->column_count; i++)
        headings[i] = (struct cell){table->columns[i].heading, TONE_FAINT};
    fputs(media[markup].before, stream);
    media[markup].row(&layout, headings, true);
    for (size_t i = 0; i + table->column_count <= table->cell_count; i += table->column_count)
        media[markup].row(&layout, &table->cells[i], false);
    fputs(media[markup].after, stream);
    free(headings);
    free(layout.widths);
}
