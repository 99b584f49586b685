#include "base/file.h"
#include "base/text.h"
#include "cli/trace_options.h"
#include "trace/sites/show.h"

enum { FORMAT = TRACE_OPTIONS };
enum { FORMAT_TEXT, FORMAT_MARKDOWN, FORMAT_JSON };
enum { MOST_ROWS = 20 };

static const struct command_option options[] = {
    [TRACE_DEVICE_OPTION] = {"device", 0, "N", "list only this GPU's calls (default: all GPUs)"},
    TRACE_WINDOW_OPTIONS,
    [FORMAT] = {"format", 0, "text|markdown|json", "the output format (default text)"},
    {NULL},
};

static void write_page(struct page page, const struct sites *sites, const char *file)
{
    sites_write_heading(page, sites, file);
    sites_write_tables(page, sites, MOST_ROWS);
    sites_write_totals(page, sites);
    struct sentences notes = sites_notes(sites);
    sites_write_notes(page, &notes);
}

static int run(const struct arguments *arguments)
{
    const char *path = arguments->operands[0];
    struct scope_request request;
    struct trace trace;
    struct error error;
    size_t format;
    if (!option_choice(&options[FORMAT], argument(arguments, FORMAT), &format, &error) ||
        !trace_options_read(options, arguments, &request, &error) ||
        !trace_read(&trace, path, &error))
        return command_refuse(&error);

    struct sites sites = sites_of(&trace, scope_of(&trace, &request));
    if (format == FORMAT_JSON)
        sites_write_json(stdout, &sites);
    else
        write_page((struct page){stdout, format == FORMAT_TEXT ? MARKUP_TERMINAL : MARKUP_MARKDOWN},
                   &sites, basename(file_name(path)));
    sites_free(&sites);
    trace_free(&trace);
    return EXIT_DONE;
}

const struct command command_sites = {
    .name = "sites",
    .usage = "TRACE",
    .help = "List the source lines that allocate, copy and synchronize in a trace, costliest first",
    .example = "gpubench sites trace.json.gz --format markdown",
    .options = options,
    .least_operands = 1,
    .most_operands = 1,
    .run = run,
};
