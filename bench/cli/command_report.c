#include "base/text.h"
#include "base/units.h"
#include "cli/option.h"
#include "cli/pages.h"
#include "plan/keyword.h"
#include "report/site/report.h"

#include <stdlib.h>

enum { OUTPUT, OVERLAY, FORMAT, WIDTH, GREY, FIGURE, STRATEGY, RENAME, NO_TITLE, ALL };

enum { MOST_OVERLAID = 6 };

#define DEFAULT_FOLDER "results/report"

static const struct command_option options[] = {
    [OUTPUT] = {"output", 'o', "DIR", "the folder to write; " DEFAULT_FOLDER " by default"},
    [OVERLAY] = {"overlay", 0, "LABELS",
                 "compare the runs with the first one in the same figures; give a label for each "
                 "run, such as before,after"},
    [FORMAT] = {"format", 0, "svg|png|pdf", "draw the figures in this format as well as SVG", true},
    [WIDTH] = {"width", 0, "LENGTH", "the figures' width in mm, cm, in or pt, such as 85mm"},
    [GREY] = {"grey", 0, NULL, "use dashes, markers and patterns in place of colours"},
    [FIGURE] =
        {"figure", 0, "NAMES",
         "draw only these figures, chosen by kind, benchmark or file name; globs are allowed",
         true},
    [STRATEGY] = {"strategy", 0, "NAMES", "show and rank only these strategies; globs are allowed",
                  true},
    [RENAME] = {"rename", 0, "OLD=NEW", "show a strategy under another name in the figures", true},
    [NO_TITLE] = {"no-title", 0, NULL,
                  "leave the titles out of the figures, for a paper that has captions"},
    [ALL] = {"all", 0, NULL,
             "if several results have the same cases, show them all and not only the newest"},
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

static void write_report(struct page page, const void *report, const struct gallery *gallery)
{
    (void)gallery;
    report_write(report, page);
}

static void write_overlay(struct page page, const void *report, const struct gallery *gallery)
{
    (void)gallery;
    report_write_overlay(report, page);
}

/* Cuts the list into the labels. */
static bool read_labels(struct names *labels, char *list, size_t files, struct error *error)
{
    if (files < 2 || files > MOST_OVERLAID)
        return error_set(error, "it takes from 2 to %d results, not %zu", MOST_OVERLAID, files);
    for (char *item; (item = strsep(&list, ","));) {
        size_t length;
        const size_t known = labels->count;
        char *label = (char *)keyword_trim(item, &length);
        label[length] = '\0';
        if (!length)
            return error_set(error, "a label is empty");
        if (names_add(labels, label) < known)
            return error_set(error, "two runs have the label \"%.100s\"", label);
    }
    return labels->count == files ||
           error_set(error, "%s for %zu results; give one for each, with commas between",
                     units_count_of(labels->count, "label").text, files);
}

static bool read_choices(struct report *report, const struct arguments *arguments,
                         struct error *error)
{
    struct gallery *gallery = &report->gallery;
    const char *width = argument(arguments, WIDTH);
    gallery->style = (struct style){STYLE_USUAL_PIXELS, argument(arguments, GREY) != NULL,
                                    argument(arguments, NO_TITLE) != NULL};
    for (const char **list = arguments->values[FIGURE]; *list; list++)
        selection_add(&gallery->wanted, *list);
    for (const char **list = arguments->values[STRATEGY]; *list; list++)
        selection_add(&report->strategies, *list);
    for (const char **text = arguments->values[RENAME]; *text; text++)
        if (!renames_add(&gallery->renames, *text, error))
            return error_locate(error, "--rename");
    if (width && !style_read_width(&gallery->style, width, error))
        return error_locate(error, "--width");
    return check_formats(arguments->values[FORMAT], error);
}

/* Finds all bad input, and writes nothing. */
static bool prepare(struct report *report, struct names labels, const struct arguments *arguments,
                    struct error *error)
{
    if (!read_choices(report, arguments, error))
        return false;
    for (size_t i = 0; i < arguments->operand_count; i++)
        if (!report_read(report, arguments->operands[i], error))
            return false;
    if (labels.count)
        report_overlay(report, labels);
    else
        report_prepare(report, argument(arguments, ALL) != NULL);
    if (!report_check_names(report, error))
        return false;
    if (labels.count && !report->overlay.count)
        return error_set(
            error, "--overlay: no two of the runs have a case with the same id and parameters");
    return selection_check(&report->gallery.wanted, "figure", error);
}

static bool make(struct report *report, struct names labels, const struct arguments *arguments,
                 struct error *error)
{
    const char *folder = argument(arguments, OUTPUT) ? argument(arguments, OUTPUT) : DEFAULT_FOLDER;
    if (!option_folder(folder, error) || !prepare(report, labels, arguments, error))
        return false;
    if (labels.count)
        report_write_changes(report, (struct page){stdout, MARKUP_TERMINAL});
    const struct pages pages = {folder,
                                "report.md",
                                REPORT_FIGURES,
                                arguments->values[FORMAT],
                                labels.count ? write_overlay : write_report,
                                report};
    return pages_save(&pages, &report->gallery, error);
}

static int run(const struct arguments *arguments)
{
    struct report contents = {0};
    struct names labels = {0};
    struct error error;
    char *list = argument(arguments, OVERLAY) ? text_copy(argument(arguments, OVERLAY)) : NULL;
    const bool made = (!list || read_labels(&labels, list, arguments->operand_count, &error) ||
                       error_locate(&error, "--overlay")) &&
                      make(&contents, labels, arguments, &error);
    report_free(&contents);
    free(labels.items);
    free(list);
    return made ? EXIT_DONE : command_refuse(&error);
}

const struct command command_report = {
    .name = "report",
    .usage = "RESULT... [-o DIR]",
    .help = "Write a report of results: figures, index.html and report.md",
    .example = "gpubench report results/*.json -o paper --format pdf --width 85mm --grey",
    .options = options,
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .run = run,
};
