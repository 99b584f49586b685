#include "report/figures/document.h"

#include "report/markup/escape.h"

#include <string.h>

#define PHONE "(max-width: 40rem)"

static const char style[] =
    "body { max-width: 52rem; margin: 0 auto; padding: 1.5rem 1rem 4rem; color: #1f2328;\n"
    "  background: #fff; font: 16px/1.5 system-ui, sans-serif; overflow-wrap: anywhere }\n"
    "h1, h2, h3, h4 { line-height: 1.25; margin: 1.6em 0 .4em }\n"
    "h1 { margin-top: 0; font-size: 1.75rem }\n"
    "h2 { padding-bottom: .25em; border-bottom: 1px solid #d1d9e0 }\n"
    "h4 { font-size: .9rem; margin-top: 1.5em }\n"
    "a { color: #0b5cad; text-decoration: none }\n"
    "ul { padding-left: 1.25rem }\n"
    "li { margin: .3em 0 }\n"
    "code, pre { font: .875em ui-monospace, monospace; background: #f1f3f5; border-radius: 4px }\n"
    "code { display: inline-block; padding: 0 .3em }\n"
    "pre { padding: .75em; white-space: pre-wrap }\n"
    "figure { margin: 1.25rem 0 }\n"
    "nav > ul { columns: 20rem; column-gap: 2.5rem; margin: 0 }\n"
    "nav li { margin: 0; padding: .15em 0; break-inside: avoid }\n"
    "nav ul ul { font-size: .875rem }\n"
    ".table { overflow-x: auto }\n"
    "img { display: block; max-width: 100% }\n"
    "figcaption, .caption, .aside { font-size: .875rem; margin: .25em 0 }\n"
    "figcaption, .faint, .aside { color: #59636e }\n"
    "table { border-collapse: collapse; margin: .75rem 0; font-size: .875rem;\n"
    "  font-variant-numeric: tabular-nums }\n"
    "th, td { padding: .25em .6em; text-align: left; white-space: nowrap;\n"
    "  border-bottom: 1px solid #e3e6ea }\n"
    "th { font-weight: 600; border-color: #8c959f }\n"
    "td.long { white-space: normal; min-width: 10em }\n"
    ".right { text-align: right }\n"
    "span.strong, span.good, span.bad { font-weight: 600 }\n"
    ".good { color: #0a6b4f }\n"
    ".bad { color: #b3261e }\n"
    "li.warning { color: #7a4d00 }\n"
    "p.warning { padding: .5em .75em; background: #fff6dd; border-left: 4px solid #e69f00 }\n"
    "summary { cursor: pointer; color: #0b5cad; font-size: .875rem; padding: .5em 0 }\n"
    "@media " PHONE " { img { width: 100%; max-width: 30rem } }\n"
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

/* gnuplot opens a group at every change of pen, and leaves most of them empty. */
static const char *after_empty_groups(const char *svg)
{
    static const char opening[] = "<g fill=", closing[] = "\n</g>\n";
    while (strncmp(svg, opening, strlen(opening)) == 0) {
        const char *end = svg + 1 + strcspn(svg + 1, "<\n");
        if (strncmp(end, closing, strlen(closing)) != 0)
            break;
        svg = end + strlen(closing);
    }
    return svg;
}

/* As an image, not inline: the pictures' ids would clash. Only these characters could end a data
 * address or its attribute, be lost from it, or look like a tag. */
static void embed(FILE *stream, const char *svg)
{
    fputs("data:image/svg+xml,", stream);
    while (*(svg = after_empty_groups(svg))) {
        const size_t plain = strcspn(svg, "%#&\"<> \t\n");
        fwrite(svg, 1, plain, stream);
        svg += plain;
        if (*svg == '\t' || *svg == '\n')
            svg += strspn(svg + 1, "\t\n"); /* one of a run is enough */
        if (*svg)
            fprintf(stream, "%%%02X", (unsigned)*svg++);
    }
}

static void html_figure(FILE *stream, const struct figure *figure)
{
    fputs("<figure><picture>", stream);
    if (figure->phone_svg) {
        fputs("<source media=\"" PHONE "\" srcset=\"", stream);
        embed(stream, figure->phone_svg);
        fputs("\">", stream);
    }
    fputs("<img alt=\"", stream);
    escape_xml(stream, figure->heading);
    fputs("\" src=\"", stream);
    embed(stream, figure->svg);
    fputs("\"></picture>\n<figcaption>", stream);
    escape_xml(stream, figure->caption);
    fputs("</figcaption></figure>\n", stream);
}

void document_figure(struct page page, const struct figure *figure, const char *folder)
{
    if (page.markup == MARKUP_HTML) {
        html_figure(page.stream, figure);
        return;
    }
    fputs("![", page.stream);
    escape_markdown(page.stream, figure->heading);
    fprintf(page.stream, "](%s/%s.svg)\n\n", folder, figure->name);
    page_caption(page, figure->caption);
}
