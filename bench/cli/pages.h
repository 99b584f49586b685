/* Saving a page with figures into a folder, as index.html and as Markdown. */
#pragma once

#include "report/figures/gallery.h"
#include "report/markup/page.h"

struct pages {
    const char *folder;
    const char *markdown, *figures; /* the file and the folder for those, within it */
    const char *const *formats;     /* to draw besides SVG; ends with null */
    void (*write)(struct page page, const void *contents, const struct gallery *gallery);
    const void *contents;
};

/* Draws the gallery, writes the pages and says so. They are written even if gnuplot is missing,
 * which is no failure, or cannot draw some figure, which is one. */
bool pages_save(const struct pages *pages, struct gallery *gallery, struct error *error);
