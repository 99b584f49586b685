#include "cli/pages.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/command.h"
#include "report/figures/gnuplot.h"

#include <stdlib.h>

static bool save_page(const struct pages *pages, const struct gallery *gallery, const char *name,
                      enum markup markup, struct error *error)
{
    char *path = text_format("%s/%s", pages->folder, name);
    struct output output;
    const bool opened = output_open(&output, path, error);
    free(path);
    if (opened)
        pages->write((struct page){output.stream, markup}, pages->contents, gallery);
    return opened && output_commit(&output, error);
}

bool pages_save(const struct pages *pages, struct gallery *gallery, struct error *error)
{
    if (!file_make_folder(pages->folder, error))
        return false;
    const bool drawable = !gallery->count || gnuplot_available(error);
    if (!drawable)
        command_say("the report has no figures: %s", error->text);
    char *figures = text_format("%s/%s", pages->folder, pages->figures);
    const bool saved = gallery_save(gallery, figures, drawable ? pages->formats : NULL, error);
    free(figures);
    if (!save_page(pages, gallery, "index.html", MARKUP_HTML, error) ||
        !save_page(pages, gallery, pages->markdown, MARKUP_MARKDOWN, error))
        return false;

    size_t drawn = 0;
    FOR_EACH (figure, gallery->figures, gallery->count)
        drawn += figure->svg != NULL;
    command_say("wrote %s/index.html, %s and %s", pages->folder, pages->markdown,
                units_count_of(drawn, "figure").text);
    return saved;
}
