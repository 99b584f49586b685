#include "trace/csv.h"

#include "base/memory.h"

#include <stdlib.h>

struct csv csv_new(struct source *source)
{
    return (struct csv){source, memory_new(SOURCE_MAX_RECORD_BYTES + 1, 1),
                        memory_new(SOURCE_MAX_RECORD_BYTES + 1, 1)};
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
        const bool open = separator && state == IN_QUOTES;
        if (byte == EOF || (byte == '\n' && !open)) {
            csv->row[length] = '\0';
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
