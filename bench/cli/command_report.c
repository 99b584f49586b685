#include "base/file.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/option.h"
#include "report/figures/plot.h"
#include "report/site/report.h"

#include <stdlib.h>

enum { OUTPUT, FORMAT, ALL };

#define DEFAULT_FOLDER "results/report"

static const struct command_option options[] = {
    [OUTPUT] = {"output", 'o', "DIR", "the folder to write; " DEFAULT_FOLDER " by default"},
    [FORMAT] = {"format", 0, "svg|png|pdf", "draw the figures in this format as well as SVG", true},
    [ALL] = {"all", 0, NULL, "show every run of the same cases, not only the newest"},
    {NULL},
};

static bool check_formats(const char *const *formats, struct error *error)
{
    size_t index;
    for (; *formats; formats++)
        if (!option_choice(&options[FORMAT], *formats, &index, error))
            return false;
    return true;
}

static bool write_page(const struct report *report, const char *folder, const char *name,
                       enum markup markup, struct error *error)
{
    char *path = text_format("%s/%s", folder, name);
    struct output output;
    const bool opened = output_open(&output, path, error);
    free(path);
    if (opened)
        report_write(report, (struct page){output.stream, markup});
    return opened && output_commit(&output, error);
}

static bool make(struct report *report, const struct arguments *arguments, struct error *error)
{
    const char *folder = argument(arguments, OUTPUT) ? argument(arguments, OUTPUT) : DEFAULT_FOLDER;
    if (!option_folder(folder, error) || !check_formats(arguments->values[FORMAT], error))
        return false;
    for (size_t i = 0; i < arguments->operand_count; i++)
        if (!report_read(report, arguments->operands[i], error))
            return false;
    if (!file_make_folder(folder, error))
        return false;

    struct gallery *gallery = &report->gallery;
    report_prepare(report, folder, argument(arguments, ALL) != NULL);
    if (gallery->count && !plot_available(error))
        command_say("the report has tables only: %s", error->text);
    else if (!gallery->failed)
        gallery_draw(gallery, arguments->values[FORMAT]);
    if (!write_page(report, folder, "index.html", MARKUP_HTML, error) ||
        !write_page(report, folder, "report.md", MARKUP_MARKDOWN, error))
        return false;

    size_t drawn = 0;
    for (size_t i = 0; i < gallery->count; i++)
        drawn += gallery->figures[i].drawn;
    command_say("wrote %s/index.html, report.md and %s", folder,
                units_count_of(drawn, "figure").text);
    *error = gallery->error;
    return !gallery->failed;
}

static int run(const struct arguments *arguments)
{
    struct report contents = {0};
    struct error error;
    const bool made = make(&contents, arguments, &error);
    report_free(&contents);
    return made ? EXIT_DONE : command_refuse(&error);
}

const struct command command_report = {
    .name = "report",
    .usage = "RESULT... [-o DIR]",
    .help = "Write figures, index.html and report.md",
    .example = "gpubench report results/*.json -o report --format png",
    .options = options,
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .run = run,
};
