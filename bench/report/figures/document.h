/* What a page needs to stand by itself, as an HTML or a Markdown file. */
#pragma once

#include "report/figures/gallery.h"
#include "report/markup/page.h"

/* These two enclose the page. The HTML asks for nothing outside itself, and can run no script. */
void document_begin(struct page page, const char *title);
void document_end(struct page page);

/* The figure has been drawn. HTML takes the picture in, and Markdown links to it in `folder`. */
void document_figure(struct page page, const struct figure *figure, const char *folder);
