#include "trace/read/csv.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

struct csv csv_new(struct source *source)
{
    return (struct csv){source, memory_new(SOURCE_MAX_RECORD_BYTES + 1, 1),
                        memory_new(SOURCE_MAX_RECORD_BYTES + CSV_MAX_CELLS, 1)};
}

void csv_free(struct csv *csv)
{
    free(csv->row);
    free(csv->cell_text);
}

/* A quote opens only at the start of a cell, or right after one that closed, which doubles it. */
enum state { BEFORE_CELL, IN_CELL, IN_QUOTES, AFTER_QUOTES };

static enum state advance(enum state state, char byte, char separator)
{
    if (state == IN_QUOTES)
        return byte == '"' ? AFTER_QUOTES : IN_QUOTES;
    if (byte == separator || (byte == ' ' && state == BEFORE_CELL))
        return BEFORE_CELL;
    return byte == '"' && state != IN_CELL ? IN_QUOTES : IN_CELL;
}

bool csv_read(struct csv *csv, char separator, struct error *error)
{
    csv->line = csv->source->line;
    enum state state = BEFORE_CELL;
    for (size_t length = 0; length <= SOURCE_MAX_RECORD_BYTES; length++) {
        const int byte = source_next(csv->source);
        const bool open = state == IN_QUOTES && separator && separator != CSV_ALIGNED;
        if (byte == EOF || (byte == '\n' && !open)) {
            csv->row[length] = '\0';
            csv->unended = byte == EOF;
            return !open || error_set(error, "a quote is not closed");
        }
        csv->row[length] = (char)byte;
        state = advance(state, (char)byte, separator);
    }
    return source_reject_length(error);
}

bool csv_split(struct csv *csv, char separator)
{
    char *cell = csv->cell_text, *end = cell;
    enum state state = BEFORE_CELL;
    csv->cell_count = 0;
    for (const char *at = csv->row; csv->cell_count < CSV_MAX_CELLS; at++) {
        const enum state before = state;
        state = advance(state, *at, separator);
        if (*at && (*at != separator || before == IN_QUOTES)) {
            const bool is_mark = *at == '"' && (before == BEFORE_CELL || before == IN_QUOTES);
            if (!is_mark && (*at != ' ' || end > cell))
                *end++ = *at;
            continue;
        }
        while (end > cell && end[-1] == ' ')
            end--;
        *end++ = '\0';
        csv->cells[csv->cell_count++] = cell;
        cell = end;
        if (!*at)
            return true;
    }
    return false;
}

bool csv_read_rule(const struct csv *csv, struct rule *rule)
{
    const char *at = csv->row + strspn(csv->row, " ");
    if (at[strspn(at, "- ")])
        return false;
    for (rule->count = 0; *at && rule->count < CSV_MAX_CELLS; at += strspn(at, " ")) {
        rule->starts[rule->count++] = (size_t)(at - csv->row);
        at += strspn(at, "-");
    }
    return rule->count > 1;
}

/* Returns where the next cell's text can go. */
static char *add_cell(struct csv *csv, char *cell, const char *from, const char *to)
{
    while (from < to && *from == ' ')
        from++;
    while (from < to && to[-1] == ' ')
        to--;
    csv->cells[csv->cell_count++] = cell;
    char *end = mempcpy(cell, from, (size_t)(to - from));
    *end = '\0';
    return end + 1;
}

bool csv_cut(struct csv *csv, const struct rule *rule)
{
    const size_t length = strlen(csv->row);
    char *cell = csv->cell_text;
    bool aligned = true;
    csv->cell_count = 0;
    for (size_t from = 0, to; csv->cell_count < rule->count; from = to) {
        const size_t next = csv->cell_count + 1;
        to = next < rule->count ? size_min(rule->starts[next], length) : length;
        aligned &= to == length || csv->row[to - 1] == ' ';
        cell = add_cell(csv, cell, csv->row + from, csv->row + to);
    }
    return aligned;
}

void csv_cut_headings(struct csv *csv, const char *headings)
{
    char *cell = csv->cell_text;
    csv->cell_count = 0;
    while (*(headings += strspn(headings, " ")) && csv->cell_count < CSV_MAX_CELLS) {
        const char *gap = strstr(headings, "  "), *end = gap ? gap : strchr(headings, '\0');
        cell = add_cell(csv, cell, headings, end);
        headings = end;
    }
}
