#include "report/tables/terminal.h"

#include "report/prose/advice.h"
#include "report/prose/phrase.h"
#include "report/prose/provenance.h"
#include "report/prose/say.h"
#include "report/tables/section.h"

#include <stdlib.h>

enum { SENTENCES_OF_A_KIND = 6 };

void terminal_heading(FILE *stream, const struct result *result)
{
    const struct page page = {stream, MARKUP_TERMINAL};
    char *provenance = provenance_line(result);
    if (phrase_title(result))
        page_heading(page, 1, NULL, phrase_title(result));
    page_paragraph(page, TONE_PLAIN, provenance);
    if (say_disclaimer(result))
        page_paragraph(page, TONE_WARNING, say_disclaimer(result));
    free(provenance);
}

static void benchmark(FILE *stream, const struct result *result, size_t first, size_t count,
                      bool full)
{
    if (!count)
        return;
    const struct page page = {stream, MARKUP_TERMINAL};
    const size_t limit = full ? SIZE_MAX : SENTENCES_OF_A_KIND;
    struct sweep sweep = sweep_of(result, first, count);
    struct sentences sentences = {0};
    section_heading(page, 2, NULL, result, &sweep, full);
    section_table(page, &sweep);
    sentences_add(&sentences, TONE_STRONG, say_summary(&sweep));
    section_findings(&sentences, &sweep, limit);
    say_omissions(&sentences, &sweep, limit);
    page_list(page, &sentences);
    if (full)
        section_cases(page, &sweep);
    sweep_free(&sweep);
}

void terminal_benchmark(FILE *stream, const struct result *result, size_t first, size_t count)
{
    benchmark(stream, result, first, count, false);
}

void terminal_benchmark_in_full(FILE *stream, const struct result *result, size_t first,
                                size_t count)
{
    benchmark(stream, result, first, count, true);
}

static void write_key(struct page page, const struct result *result)
{
    struct sentences key = {0};
    for (size_t first = 0, count; first < result->case_count; first += count) {
        count = sweep_length(result, first);
        struct sweep sweep = sweep_of(result, first, count);
        section_key(&key, &sweep, page.markup);
        sweep_free(&sweep);
    }
    if (key.count)
        page_heading(page, 2, NULL, "What the columns mean");
    page_list(page, &key);
}

void terminal_ending(FILE *stream, const struct result *result)
{
    const struct page page = {stream, MARKUP_TERMINAL};
    struct sentences warnings = {0};
    write_key(page, result);
    say_warnings(&warnings, result);
    if (warnings.count)
        page_heading(page, 2, NULL, "Warnings");
    page_list(page, &warnings);
    struct advice advice = advice_of(result);
    advice_write(page, "What to change", &advice);
    advice_free(&advice);
}
