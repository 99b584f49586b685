#include "trace/read/header.h"

#include "base/memory.h"
#include "base/text.h"
#include "plan/keyword.h"
#include "plan/value.h"

#include <math.h>
#include <stdlib.h>

/* Each field under the name that nsys gives it, and then the other names of nvprof and old nsys. */
static const struct heading {
    const char *name;
    enum field field;
} headings[] = {
    {"Name", FIELD_NAME},
    {"Bytes", FIELD_BYTES},
    {"Start", FIELD_START},
    {"Duration", FIELD_DURATION},
    {"Throughput", FIELD_THROUGHPUT},
    {"SrcMemKd", FIELD_SOURCE},
    {"DstMemKd", FIELD_DESTINATION},
    {"Device", FIELD_DEVICE},
    {"Size", FIELD_BYTES},
    {"Thru", FIELD_THROUGHPUT},
    {"SrcMemType", FIELD_SOURCE},
    {"DstMemType", FIELD_DESTINATION},
    {NULL, FIELDS},
};

const char *field_name(enum field field)
{
    return headings[field].name;
}

static const struct heading *heading_of(const char *cell)
{
    char name[32];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(cell, "("), cell);
    return &headings[keyword_index(KEYWORDS(headings), name)];
}

enum field header_lacks(const struct csv *csv)
{
    bool has[FIELDS + 1] = {0};
    FOR_EACH (cell, csv->cells, csv->cell_count)
        has[heading_of(*cell)->field] = true;
    enum field field = FIELD_NAME;
    while (field < REQUIRED_FIELDS && has[field])
        field++;
    return field;
}

/* 0 if the unit is not known. Seconds may be "sec", and a rate "MB/s" or "MBps". */
static double scale_of(const struct header *header, enum field field, const char *text)
{
    static const struct unit nvprof_sizes[] = {{"B", 1},    {"KB", KIB}, {"MB", MIB},
                                               {"GB", GIB}, {"TB", TIB}, {NULL}};
    const bool is_time = field == FIELD_START || field == FIELD_DURATION;
    char name[16];
    snprintf(name, sizeof name, "%s", is_time && !*text && !header->nvprof ? "ns" : text);
    char *seconds = strcasestr(name, "sec");
    if (field == FIELD_THROUGHPUT)
        name[strcspn(name, "/p")] = '\0';
    else if (seconds)
        seconds[1] = '\0';
    const struct unit *units = is_time          ? value_units(PARAM_TIME)
                               : header->nvprof ? nvprof_sizes
                                                : value_units(PARAM_BYTES);
    return (double)units[keyword_index(KEYWORDS(units), name)].scale;
}

/* Sizes and times cannot be guessed, but the other columns can be done without. */
static bool set_unit(struct header *header, enum field field, const char *unit)
{
    header->scale[field] = scale_of(header, field, unit);
    header->has[field] = header->scale[field] > 0;
    return header->has[field] || (field != FIELD_BYTES && field != FIELD_START);
}

bool header_read(struct header *header, const struct csv *csv, char separator, struct error *error)
{
    *header = (struct header){separator, csv->cell_count};
    for (size_t i = 0; i < csv->cell_count; i++) {
        const enum field field = heading_of(csv->cells[i])->field;
        if (field == FIELDS)
            continue;
        if (header->has[field])
            return error_set(error, "two columns are called \"%s\"", field_name(field));
        header->has[field] = true;
        header->cell[field] = i;
    }
    header->nvprof = strcasecmp(csv->cells[header->cell[FIELD_BYTES]], "Size") == 0;
    for (enum field field = FIELD_BYTES; !header->nvprof && field <= FIELD_THROUGHPUT; field++) {
        const char *heading = header_text(header, csv, field);
        char unit[16] = "";
        if (sscanf(heading, "%*[^(](%15[^)])", unit) != 1)
            *unit = '\0';
        if (header->has[field] && !set_unit(header, field, unit))
            return error_set(error, "the unit of \"%.100s\" is not known", heading);
    }
    return true;
}

bool header_read_units(struct header *header, const struct csv *csv, struct error *error)
{
    for (enum field field = FIELD_BYTES; field <= FIELD_THROUGHPUT; field++) {
        const char *unit = header_text(header, csv, field);
        if (header->has[field] && !set_unit(header, field, unit))
            return error_set(error,
                             "expected nvprof's row of units, but \"%.100s\" is not a unit of %s",
                             unit, field == FIELD_BYTES ? "size" : "time");
    }
    return true;
}

const char *header_text(const struct header *header, const struct csv *csv, enum field field)
{
    const bool present = header->has[field] && header->cell[field] < csv->cell_count;
    const char *text = present ? csv->cells[header->cell[field]] : "";
    return strcasecmp(text, "None") == 0 || text_equal(text, "-") ? "" : text;
}

/* Spreadsheets that write a decimal comma separate the cells otherwise. Between commas, "1,049" MB
 * could be either, so it is left to be refused. */
static void settle_commas(char *digits, const struct header *header, enum field field)
{
    char *comma = strchr(digits, ',');
    if (!comma)
        return;
    const bool whole = header->scale[field] == 1 && field != FIELD_THROUGHPUT && !header->nvprof;
    if (header->separator != CSV_ALIGNED && !whole && !strchr(comma, '.')) {
        *comma = header->separator == ',' ? ',' : '.';
        return;
    }
    while (comma && strspn(comma + 1, "0123456789") == 3 &&
           !memchr(digits, '.', (size_t)(comma - digits))) {
        memmove(comma, comma + 1, strlen(comma));
        comma = strchr(comma, ',');
    }
}

bool header_number(const struct header *header, const struct csv *csv, enum field field,
                   double *number, struct error *error)
{
    const char *text = header_text(header, csv, field);
    *number = NAN;
    if (!*text)
        return true;
    char digits[64], *end;
    const bool fits = snprintf(digits, sizeof digits, "%s", text) < (int)sizeof digits;
    settle_commas(digits, header, field);
    const double plain = strtod(digits, &end);
    if (!fits || *end || digits[strspn(digits, "0123456789.eE+-")])
        return error_set(error, "%s: \"%.100s\" is not a plain number such as 1234.5",
                         field_name(field), text);
    *number = plain * header->scale[field];
    return true;
}
