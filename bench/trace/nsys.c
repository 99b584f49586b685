/* The cuda_gpu_trace report of Nsight Systems. Its columns vary by version, so they are found by
 * name, and their units are read from the header: "Bytes (MB)". */
#include "trace/formats.h"

#include "base/text.h"
#include "plan/keyword.h"
#include "plan/value.h"
#include "trace/csv.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

enum column { NAME, BYTES, SOURCE, DESTINATION, START, DEVICE, COLUMNS, REQUIRED_COLUMNS = START };
static const char *const column_names[] = {"Name",  "Bytes",  "SrcMemKd", "DstMemKd",
                                           "Start", "Device", NULL};

struct header {
    char separator;
    size_t width;
    bool has[COLUMNS];
    size_t cell[COLUMNS];
    double scale[COLUMNS]; /* to bytes, or to nanoseconds */
};

static enum column column_of(const char *heading)
{
    char name[32];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(heading, "("), heading);
    return (enum column)keyword_index(KEYWORDS(column_names), name);
}

/* The first required column that the row does not name; REQUIRED_COLUMNS if it is a header. */
static enum column first_missing(const struct csv *csv)
{
    bool has[COLUMNS + 1] = {0};
    for (size_t i = 0; i < csv->cell_count; i++)
        has[column_of(csv->cells[i])] = true;
    enum column column = NAME;
    while (column < REQUIRED_COLUMNS && has[column])
        column++;
    return column;
}

static bool read_scale(const char *heading, enum param_kind kind, double *scale,
                       struct error *error)
{
    char name[16] = "";
    if (sscanf(heading, "%*[^(](%15[^)])", name) != 1 && kind == PARAM_TIME)
        strcpy(name, "ns");
    char *seconds = strcasestr(name, "sec");
    if (seconds)
        seconds[1] = '\0';
    const struct unit *units = value_units(kind);
    const struct unit *unit = &units[keyword_index(KEYWORDS(units), name)];
    *scale = (double)unit->scale;
    return unit->name || error_set(error, "the unit of \"%.100s\" is not known", heading);
}

static bool read_header(const struct csv *csv, char separator, struct header *header,
                        struct error *error)
{
    *header = (struct header){separator, csv->cell_count};
    for (size_t i = 0; i < csv->cell_count; i++) {
        const enum column column = column_of(csv->cells[i]);
        if (column == COLUMNS)
            continue;
        if (header->has[column])
            return error_set(error, "two columns are called \"%s\"", column_names[column]);
        header->has[column] = true;
        header->cell[column] = i;
        if ((column == BYTES || column == START) &&
            !read_scale(csv->cells[i], column == BYTES ? PARAM_BYTES : PARAM_TIME,
                        &header->scale[column], error))
            return false;
    }
    return true;
}

/* Leaves the header alone if the line is none. `hint` says what a near miss lacked. */
static bool try_header(struct csv *csv, struct header *header, struct error *hint,
                       struct error *error)
{
    for (const char *separator = ",;\t|"; *separator; separator++) {
        const enum column missing = csv_split(csv, *separator) ? first_missing(csv) : NAME;
        if (missing == REQUIRED_COLUMNS)
            return read_header(csv, *separator, header, error);
        if (missing > NAME && csv->cell_count > 1)
            error_set(hint,
                      "line %zu: the table has no \"%s\" column; is it the cuda_gpu_trace report?",
                      csv->line, column_names[missing]);
    }
    return true;
}

static const char *cell_of(const struct csv *csv, const struct header *header, enum column column)
{
    const bool present = header->has[column] && header->cell[column] < csv->cell_count;
    const char *text = present ? csv->cells[header->cell[column]] : "";
    return strcasecmp(text, "None") == 0 ? "" : text;
}

/* NaN for an empty cell. Spreadsheets that write a decimal comma separate the cells otherwise; in
 * a column of whole numbers a comma is more likely to set thousands apart, and is refused. */
static bool read_number(const struct csv *csv, const struct header *header, enum column column,
                        double *number, struct error *error)
{
    const char *text = cell_of(csv, header, column);
    char digits[64], *end;
    snprintf(digits, sizeof digits, "%s", text);
    char *comma = strchr(digits, ',');
    if (comma && header->separator != ',' && header->scale[column] > 1)
        *comma = '.';
    *number = *text ? strtod(digits, &end) * header->scale[column] : NAN;
    if (*text &&
        (strlen(text) != (size_t)(end - digits) || digits[strspn(digits, "0123456789.eE+-")]))
        return error_set(error, "%s: \"%.100s\" is not a plain number such as 1234.5",
                         column_names[column], text);
    if (header->scale[column] > 1)
        *number = round(*number);
    return true;
}

/* The cell is like "NVIDIA H100 (0)", or only the number. */
static double device_of(const char *text)
{
    const char *bracket = strrchr(text, '(');
    char *end;
    const long number = strtol(bracket ? bracket + 1 : text, &end, 10);
    return !*end || *end == ')' ? (double)number : 0;
}

static bool read_copy(struct trace *trace, const struct csv *csv, const struct header *header,
                      struct error *error)
{
    const char *name = cell_of(csv, header, NAME);
    struct copy_report report = {
        .device = device_of(cell_of(csv, header, DEVICE)),
        .from = strcasestr(name, "Unified") ? "Managed" : cell_of(csv, header, SOURCE),
        .to = cell_of(csv, header, DESTINATION),
        .peer = strcasestr(name, "Peer") || strcasestr(name, "PtoP"),
    };
    double start_ns;
    if (!read_number(csv, header, BYTES, &report.bytes, error) ||
        !read_number(csv, header, START, &start_ns, error))
        return false;
    if (header->has[START] && isnan(start_ns))
        return error_set(error, "a copy has no \"Start\"");
    report.time_us = header->has[START] ? start_ns / 1e3 : 0;
    if (header->scale[BYTES] > 1e3)
        trace->resolution_bytes = header->scale[BYTES] / 1e3; /* nsys prints three decimals */
    return trace_add_copy(trace, &report, error);
}

static bool read_row(struct trace *trace, struct csv *csv, struct header *header,
                     struct error *error)
{
    if (!csv_split(csv, header->separator))
        return error_set(error, "more than the limit of %d cells", CSV_MAX_CELLS);
    size_t filled = csv->cell_count;
    while (filled > 0 && !*csv->cells[filled - 1])
        filled--;
    if (filled <= 1 && !isdigit((unsigned char)*csv->cells[0])) {
        trace->omitted[OMIT_STRAY_LINE] += filled;
        return true;
    }
    if (filled > header->width || csv->cell_count <= header->cell[NAME])
        return error_set(error, "%zu cells, but the header has %zu", csv->cell_count,
                         header->width);

    const char *name = cell_of(csv, header, NAME);
    if (strncasecmp(name, "[CUDA", 5) == 0 && strcasestr(name, "memcpy"))
        return read_copy(trace, csv, header, error);
    if (!*cell_of(csv, header, SOURCE) || !*cell_of(csv, header, DESTINATION) ||
        strcasestr(name, "memset"))
        return true;
    if (first_missing(csv) == REQUIRED_COLUMNS)
        return read_header(csv, header->separator, header, error);
    return error_set(error, "the row has a source and a destination, but \"%.100s\" is no copy",
                     name);
}

bool nsys_read(struct trace *trace, struct source *source, struct error *error)
{
    trace->format = "Nsight Systems report";
    struct error hint = {
        "neither a PyTorch profiler trace nor the cuda_gpu_trace CSV of Nsight Systems"};
    struct csv csv = csv_new(source);
    struct header header = {0};
    bool read = true;
    while (read && source_peek(source) != EOF)
        read = csv_read(&csv, header.separator, error) &&
               (header.separator ? read_row(trace, &csv, &header, error)
                                 : try_header(&csv, &header, &hint, error));
    csv_free(&csv);
    if (!read)
        return error_locate(error, "line %zu", csv.line);
    return header.separator || error_set(error, "%s", hint.text);
}
