/* The cuda_gpu_trace report of Nsight Systems as CSV or aligned text, and nvprof's GPU trace as
 * CSV. Both tools print notices and other reports around it. */
#include "trace/read/formats.h"

#include "base/memory.h"
#include "base/text.h"
#include "trace/read/header.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

struct reader {
    struct trace *trace;
    struct csv csv;
    struct header header; /* zero outside the table */
    struct rule rule;
    char *line_above;
    struct error hint; /* what to say if no table is found */
};

static const char *text_of(const struct reader *r, enum field field)
{
    return header_text(&r->header, &r->csv, field);
}

/* For what the import can do without. */
static double number_or_nan(const struct reader *r, enum field field)
{
    struct error unused;
    double number;
    header_number(&r->header, &r->csv, field, &number, &unused);
    return number;
}

/* The cell is like "NVIDIA H100 (0)", or only the number. */
static double device_of(const struct reader *r)
{
    const char *text = text_of(r, FIELD_DEVICE), *bracket = strrchr(text, '(');
    char *end;
    const long number = strtol(bracket ? bracket + 1 : text, &end, 10);
    return !*end || *end == ')' ? (double)number : 0;
}

/* nsys prints three decimals and nvprof six. */
static double resolution_of(const struct header *header, enum field field)
{
    return header->scale[field] / (header->nvprof ? 1e6 : 1e3);
}

/* nsys takes the throughput as the bytes times a whole number of copies a second. So where that
 * number is large, the size can be had back to the byte. NaN where it cannot. */
static double exact_bytes(const struct reader *r)
{
    const double per_second = floor(1e9 / number_or_nan(r, FIELD_DURATION));
    const bool exact = !r->header.nvprof && r->header.scale[FIELD_DURATION] == 1 &&
                       isfinite(per_second) &&
                       per_second >= resolution_of(&r->header, FIELD_THROUGHPUT);
    return exact ? number_or_nan(r, FIELD_THROUGHPUT) / per_second : NAN;
}

static double refine_bytes(struct reader *r, double bytes)
{
    const double resolution = resolution_of(&r->header, FIELD_BYTES);
    if (resolution < 2 || isnan(bytes))
        return r->header.scale[FIELD_BYTES] > 1 ? round(bytes) : bytes;
    const double exact = exact_bytes(r);
    if (fabs(exact - bytes) <= resolution / 2 + 1)
        return round(exact);

    trace_note_rounding(r->trace, resolution);
    const double rough =
        number_or_nan(r, FIELD_THROUGHPUT) * number_or_nan(r, FIELD_DURATION) / 1e9;
    return round(bytes == 0 && rough > 0 && rough < resolution ? rough : bytes);
}

static bool read_copy(struct reader *r, struct error *error)
{
    struct copy_report report = {.device = device_of(r),
                                 .name = text_of(r, FIELD_NAME),
                                 .from = text_of(r, FIELD_SOURCE),
                                 .to = text_of(r, FIELD_DESTINATION)};
    double start_ns;
    if (!header_number(&r->header, &r->csv, FIELD_BYTES, &report.bytes, error) ||
        !header_number(&r->header, &r->csv, FIELD_START, &start_ns, error))
        return false;
    if (r->header.has[FIELD_START]) {
        if (isnan(start_ns))
            return error_set(error, "a copy has no \"Start\"");
        report.timing = (struct timing){start_ns / 1e3, number_or_nan(r, FIELD_DURATION) / 1e3};
    }
    report.bytes = refine_bytes(r, report.bytes);
    return trace_add_copy(r->trace, &report, error);
}

static void read_kernel(struct reader *r)
{
    const struct timing timing = {number_or_nan(r, FIELD_START) / 1e3,
                                  number_or_nan(r, FIELD_DURATION) / 1e3};
    const bool *has = r->header.has;
    const bool is_call =
        has[FIELD_DEVICE] && !*text_of(r, FIELD_DEVICE); /* nvprof can mix them in */
    if (has[FIELD_START] && has[FIELD_DURATION] && !is_call)
        trace_add_kernel(r->trace, timing, device_of(r), 0);
}

/* What is no kernel has its name in brackets: "[CUDA memcpy HtoD]". */
static bool read_cells(struct reader *r, struct error *error)
{
    const char *name = text_of(r, FIELD_NAME);
    if (!*name || (*name == '[' && !strchr(name, ']')))
        return error_set(error, "the row is cut short: it has no whole \"Name\"");
    if (*name == '[' && strcasestr(name, "memcpy"))
        return read_copy(r, error);
    if (strcasecmp(name, field_name(FIELD_NAME)) == 0 && header_lacks(&r->csv) == REQUIRED_FIELDS)
        return header_read(&r->header, &r->csv, r->header.separator, error);
    if (*text_of(r, FIELD_SOURCE) && *text_of(r, FIELD_DESTINATION) && !strcasestr(name, "memset"))
        return error_set(
            error, "the row has a source and a destination, but \"%.100s\" is not a copy", name);
    if (*name == '[')
        return true;
    if (number_or_nan(r, FIELD_BYTES) > 0)
        return error_set(error, "the row has a size, but \"%.100s\" is not a copy", name);
    read_kernel(r);
    return true;
}

static bool read_separated_row(struct reader *r, struct error *error)
{
    struct csv *csv = &r->csv;
    struct header *header = &r->header;
    if (!csv_split(csv, header->separator))
        return error_set(error, "more than the limit of %d cells", CSV_MAX_CELLS);
    size_t filled = csv->cell_count;
    while (filled > 0 && !*csv->cells[filled - 1])
        filled--;
    if ((filled <= 1 && !isdigit((unsigned char)*csv->cells[0])) || *csv->row == '=') {
        r->trace->omitted[OMIT_STRAY_LINE] += filled > 0;
        return true;
    }
    if (header->scale[FIELD_BYTES] == 0)
        return header_read_units(header, csv, error);
    if (csv->unended && csv->cell_count < header->width)
        return error_set(error, "the file is cut short: its last row has %zu of %zu cells",
                         csv->cell_count, header->width);
    if (filled > header->width || csv->cell_count <= header->cell[FIELD_NAME])
        return error_set(error, "%zu cells, but the header has %zu", csv->cell_count,
                         header->width);
    return read_cells(r, error);
}

static bool read_aligned_row(struct reader *r, struct error *error)
{
    const char first = r->csv.row[strspn(r->csv.row, " \t")];
    const bool aligned = csv_cut(&r->csv, &r->rule);
    if (!isdigit((unsigned char)first) && !strstr(r->csv.row, "[CUDA ")) {
        r->trace->omitted[OMIT_STRAY_LINE] += first != '\0';
        return true;
    }
    if (r->csv.unended && strlen(r->csv.row) <= r->rule.starts[r->rule.count - 1])
        return error_set(error, "the file is cut short: its last row lacks the last column");
    return aligned ? read_cells(r, error)
                   : error_set(error, "the row is not aligned with the dashes above it");
}

/* Starts the table if the cells are its header, and otherwise notes a near miss. */
static bool try_header(struct reader *r, char separator, struct error *error)
{
    const enum field missing = header_lacks(&r->csv);
    if (missing == REQUIRED_FIELDS) {
        const bool read = header_read(&r->header, &r->csv, separator, error);
        r->trace->format = r->header.nvprof ? "nvprof trace" : "Nsight Systems report";
        return read;
    }
    if (missing > FIELD_NAME && r->csv.cell_count > 1)
        error_set(&r->hint,
                  "line %zu: the table has no \"%s\" column; create it with `nsys stats --report "
                  "cuda_gpu_trace` or `nvprof --print-gpu-trace --csv`",
                  r->csv.line, field_name(missing));
    return true;
}

static bool try_separators(struct reader *r, struct error *error)
{
    if (strstr(r->csv.row, "== Profiling result"))
        error_set(&r->hint, "the output of nvprof, but not of `nvprof --print-gpu-trace --csv`");
    for (const char *separator = ",;\t|"; *separator && !r->header.separator; separator++)
        if (csv_split(&r->csv, *separator) && !try_header(r, *separator, error))
            return false;
    return true;
}

static bool try_rule(struct reader *r, struct error *error)
{
    r->header = (struct header){0};
    csv_cut_headings(&r->csv, r->line_above);
    return try_header(r, CSV_ALIGNED, error) &&
           (!r->header.separator || r->csv.cell_count == r->rule.count ||
            error_set(error, "%zu runs of dashes, but %zu headings above them", r->rule.count,
                      r->csv.cell_count));
}

static bool announces_a_report(const char *row)
{
    row += strspn(row, " \"");
    return strncmp(row, "Processing [", 12) == 0 || strncmp(row, "** ", 3) == 0 ||
           (*row == '[' && strstr(row, "stats report")) || (*row == '=' && strstr(row, " result:"));
}

static bool read_line(struct reader *r, struct error *error)
{
    if (announces_a_report(r->csv.row))
        r->header = (struct header){0};
    if (r->header.separator && r->header.separator != CSV_ALIGNED)
        return read_separated_row(r, error);

    struct rule rule;
    if (csv_read_rule(&r->csv, &rule)) {
        r->rule = rule;
        return try_rule(r, error);
    }
    if (*r->csv.row)
        memcpy(r->line_above, r->csv.row, strlen(r->csv.row) + 1);
    return r->header.separator ? read_aligned_row(r, error) : try_separators(r, error);
}

bool table_read(struct trace *trace, struct source *source, struct error *error)
{
    trace->source = SOURCE_TABLE;
    struct reader r = {trace, csv_new(source),
                       .line_above = memory_new(SOURCE_MAX_RECORD_BYTES + 1, 1),
                       .hint = {"neither a PyTorch profiler trace nor a memory snapshot, and not a "
                                "GPU trace from Nsight Systems or nvprof"}};
    bool read = true;
    while (read && source_peek(source) != EOF)
        read = csv_read(&r.csv, r.header.separator, error) && read_line(&r, error);
    csv_free(&r.csv);
    free(r.line_above);
    if (!read)
        return error_locate(error, "line %zu", r.csv.line);
    return trace->format || error_set(error, "%s", r.hint.text);
}
