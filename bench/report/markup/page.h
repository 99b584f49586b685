/* Headings, prose and tables, written once for every markup. All text is escaped, but that in
 * paragraphs and sentences a word between backquotes is set as code. */
#pragma once

#include "report/markup/table.h"

struct page {
    FILE *stream;
    enum markup markup;
};

struct sentence {
    char *text;
    enum tone tone;
    char *subject; /* or null: what it is about, shown in front */
    char *anchor;  /* or null: the heading that the subject links to */
    char *aside;   /* or null: smaller text below it */
};

struct sentences {
    struct sentence *items;
    size_t count;
};

/* Takes over `text`. The sentence is valid until the next is added. */
struct sentence *sentences_add(struct sentences *sentences, enum tone tone, char *text);
void sentences_free(struct sentences *sentences);

/* `level` is 1 for the title. `anchor` is null, or needs no escaping. */
void page_heading(struct page page, int level, const char *anchor, const char *text);

/* Text that is the user's throughout, so that backquotes mean nothing in it. */
void page_caption(struct page page, const char *text);

void page_paragraph(struct page page, enum tone tone, const char *text);

/* Smaller text that goes with what stands above it. Frees it; null writes nothing. */
void page_aside(struct page page, char *text);

/* A link to a heading, on a line of its own. */
void page_link(struct page page, const char *anchor, const char *text);
void page_command(struct page page, const char *command);

/* A table of contents, in which the entries of depth 1 belong to the one of depth 0 before them. */
struct link {
    int depth;
    const char *anchor, *text;
};
void page_contents(struct page page, const struct link *links, size_t count);

/* These two free what they have written. */
void page_list(struct page page, struct sentences *sentences);
void page_table(struct page page, struct table *table);

/* What stands between these is folded away until the reader asks, where the markup can do that. */
void page_fold(struct page page, const char *summary);
void page_unfold(struct page page);
