#include "base/units.h"
#include "cli/option.h"
#include "cli/pages.h"
#include "report/runs/trends.h"

#include <stdlib.h>

enum { THRESHOLD, THRESHOLDS, FORCE, FORMAT, OUTPUT };

static const struct command_option options[] = {
    [THRESHOLD] = {"threshold", 0, "PERCENT", "the smallest lasting change to report (default 5%)"},
    [THRESHOLDS] = {"thresholds", 0, "FILE",
                    "a JSON file of thresholds by row id, as for `compare`"},
    [FORCE] = {"force", 0, NULL,
               "accept a mix of GPU models, or of emulated, --smoke and full runs"},
    [FORMAT] = {"format", 0, "text|markdown|json", "the output format (default text)"},
    [OUTPUT] = {"output", 'o', "DIR",
                "also write index.html and history.md, with a plot of each row over time"},
    {NULL},
};

static void (*const printers[])(FILE *, const struct history *) = {trends_text, trends_markdown,
                                                                   trends_json};

static void write_page(struct page page, const void *history, const struct gallery *gallery)
{
    trends_page(page, history, gallery);
}

static bool save_pages(const struct history *history, const char *folder, struct error *error)
{
    struct gallery gallery = {.style.pixels = STYLE_USUAL_PIXELS};
    trends_figures(&gallery, history);
    const struct pages pages = {folder,     "history.md", ".", (const char *[]){NULL},
                                write_page, history};
    const bool saved = pages_save(&pages, &gallery, error);
    gallery_free(&gallery);
    return saved;
}

static int print(struct run_set *run_set, const struct thresholds *thresholds, size_t format,
                 const struct arguments *arguments)
{
    /* A copy would count as one more run at its level, and with no noise. */
    const size_t copies = run_set_drop_copies(run_set);
    if (copies)
        command_say("left out %s: the same run is given more than once",
                    units_count_of(copies, "file").text);
    run_set_sort(run_set, false);
    char *mismatch = differences_in_kind(run_set);
    const bool refused = mismatch && !argument(arguments, FORCE);
    if (mismatch)
        command_say("%s%s", mismatch, refused ? "; --force accepts the mix" : "");
    free(mismatch);
    if (refused)
        return EXIT_NOT_COMPARABLE;

    struct history history = history_of(run_set, thresholds);
    printers[format](stdout, &history);
    struct error error;
    const char *folder = argument(arguments, OUTPUT);
    const bool written = !folder || save_pages(&history, folder, &error);
    history_free(&history);
    return written ? EXIT_DONE : command_refuse(&error);
}

static int run(const struct arguments *arguments)
{
    struct thresholds thresholds = {0};
    struct run_set run_set = {0};
    struct error error;
    size_t format;
    const bool read =
        option_choice(&options[FORMAT], argument(arguments, FORMAT), &format, &error) &&
        option_folder(argument(arguments, OUTPUT), &error) &&
        thresholds_read(&thresholds, argument(arguments, THRESHOLD),
                        argument(arguments, THRESHOLDS), &error) &&
        run_set_read(&run_set, arguments->operands, arguments->operand_count, &error);
    const int code =
        read ? print(&run_set, &thresholds, format, arguments) : command_refuse(&error);
    run_set_free(&run_set);
    thresholds_free(&thresholds);
    return code;
}

const struct command command_history = {
    .name = "history",
    .usage = "RESULT... [-o DIR]",
    .help = "Find lasting slowdowns and speed-ups in a series of results, such as nightly runs",
    .example = "gpubench history nightly/*.json -o trends",
    .options = options,
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .run = run,
};
