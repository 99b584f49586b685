/* A user's text, written so that it stays text wherever it goes. In every form control characters
 * become spaces, and bytes that are not UTF-8 become U+FFFD. */
#pragma once

#include <stdio.h>

void escape_plain(FILE *stream, const char *text);

/* For a line of GitHub's Markdown, or a cell of its tables. */
void escape_markdown(FILE *stream, const char *text);

/* For HTML and XML, as content or inside a quoted attribute. */
void escape_xml(FILE *stream, const char *text);

/* A gnuplot string, with its quotes. */
void escape_gnuplot(FILE *stream, const char *text);
