#include "report/markup/document.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "report/markup/escape.h"

#include <stdlib.h>

static const char style[] =
    "body { max-width: 52rem; margin: 0 auto; padding: 1.5rem 1rem 4rem; color: #1f2328;\n"
    "  background: #fff; font: 16px/1.5 system-ui, sans-serif; overflow-wrap: anywhere }\n"
    "h1, h2, h3, h4 { line-height: 1.25; margin: 2em 0 .4em }\n"
    "h1 { margin-top: 0 }\n"
    "h2 { padding-bottom: .25em; border-bottom: 1px solid #d1d9e0 }\n"
    "h4 { font-size: .9rem; margin-top: 1.5em }\n"
    "a { color: #0b5cad; text-decoration: none }\n"
    "ul { padding-left: 1.25rem }\n"
    "li { margin: .3em 0 }\n"
    "code, pre { font: .875em ui-monospace, monospace; background: #f1f3f5; border-radius: 4px }\n"
    "code { padding: .1em .3em; white-space: nowrap }\n"
    "pre { padding: .75em; white-space: pre-wrap }\n"
    "figure { margin: 1.5rem 0 }\n"
    ".table { overflow-x: auto }\n"
    "img { display: block; width: 100%; max-width: 760px }\n"
    "figcaption, .caption { font-size: .875rem; margin: .25em 0 }\n"
    "figcaption, .faint { color: #59636e }\n"
    "table { border-collapse: collapse; margin: .75rem 0; font-size: .875rem;\n"
    "  font-variant-numeric: tabular-nums }\n"
    "th, td { padding: .25em .6em; text-align: left; white-space: nowrap;\n"
    "  border-bottom: 1px solid #e3e6ea }\n"
    "th { font-weight: 600; border-color: #8c959f }\n"
    ".right { text-align: right }\n"
    "span.strong, span.good, span.bad { font-weight: 600 }\n"
    ".good { color: #0a6b4f }\n"
    ".bad { color: #b3261e }\n"
    "li.warning { color: #7a4d00 }\n"
    "p.warning { padding: .5em .75em; background: #fff6dd; border-left: 4px solid #e69f00 }\n"
    "summary { cursor: pointer; color: #0b5cad; font-size: .875rem; padding: .25em 0 }\n"
    "@media (max-width: 40rem) { img { width: calc(100% + 2rem); margin: 0 -1rem } }\n"
    "@media print { figure, tr { break-inside: avoid } }\n";

void document_begin(struct page page, const char *title)
{
    if (page.markup == MARKUP_HTML) {
        fputs(
            "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
            "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
            "<meta http-equiv=\"Content-Security-Policy\"\n"
            "  content=\"default-src 'none'; img-src data:; style-src 'unsafe-inline'\">\n<title>",
            page.stream);
        escape_xml(page.stream, title);
        fprintf(page.stream, "</title>\n<style>\n%s</style>\n</head>\n<body>\n", style);
    }
    page_heading(page, 1, NULL, title);
}

void document_end(struct page page)
{
    fputs(page.markup == MARKUP_HTML ? "</body>\n</html>\n" : "", page.stream);
}

/* As an image, not inline: the pictures' ids would clash. Only these characters could end a data
 * address or its attribute, or be lost from it. */
static void embed(FILE *stream, const char *svg)
{
    fputs("data:image/svg+xml,", stream);
    for (; *svg; svg++) {
        if (strchr("%#&\"<>\t\n", *svg))
            fprintf(stream, "%%%02X", (unsigned)*svg);
        else
            fputc(*svg, stream);
    }
}

static void html_figure(FILE *stream, const struct figure *figure, const char *folder)
{
    char *path = text_format("%s/%s.svg", folder, figure->name);
    struct error error;
    size_t length;
    char *svg = file_read(path, GIB, &length, &error);
    fprintf(stream, "<figure><img alt=\"%s\" src=\"", figure->name);
    embed(stream, svg ? svg : "");
    fputs("\">\n<figcaption>", stream);
    escape_xml(stream, svg ? figure->caption : error.text);
    fputs("</figcaption></figure>\n", stream);
    free(svg);
    free(path);
}

void document_figure(struct page page, const struct figure *figure, const char *folder,
                     const char *link_folder)
{
    if (page.markup == MARKUP_HTML) {
        html_figure(page.stream, figure, folder);
        return;
    }
    fprintf(page.stream, "![%s](%s/%s.svg)\n\n", figure->name, link_folder, figure->name);
    page_caption(page, figure->caption);
}
