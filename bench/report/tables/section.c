#include "report/tables/section.h"

#include "base/memory.h"
#include "base/text.h"
#include "report/prose/phrase.h"
#include "report/prose/say.h"
#include "report/tables/tables.h"

#include <stdlib.h>

void section_heading(struct page page, int level, const char *anchor, const struct result *result,
                     const struct sweep *sweep, bool all)
{
    const struct result_case *c = sweep->cases;
    const char *title = phrase_benchmark(result, c->benchmark, "title");
    const char *description = phrase_benchmark(result, c->benchmark, "description");
    char *settings = phrase_settings(sweep, all);
    char *fixed = text_format("%s%s%s", c->suite, *settings ? ": " : "", settings);
    char *heading = title ? text_format("%s (%s)", title, c->benchmark) : text_copy(c->benchmark);
    page_heading(page, level, anchor, heading);
    if (description)
        page_caption(page, description);
    if (!text_equal(fixed, c->benchmark))
        page_caption(page, fixed);
    if (result_flag(result, "emulated"))
        page_paragraph(page, TONE_WARNING, "These times are emulated.");
    free(heading);
    free(fixed);
    free(settings);
}

static void ranking(struct page page, const struct sweep *sweep, const struct result_case *c)
{
    tables_ranking(page, sweep, c);
    bool outpaced = false;
    for (size_t i = 0; i < c->row_count; i++)
        outpaced |= c->rows[i].outpaced;
    if (outpaced)
        page_caption(page, "  * far behind, so stopped early");
}

void section_table(struct page page, const struct sweep *sweep)
{
    if (sweep->count == 1)
        ranking(page, sweep, sweep->cases);
    else if (tables_have_verdicts(sweep))
        tables_winners(page, sweep);
    else
        tables_times(page, sweep);
}

void section_cases(struct page page, const struct sweep *sweep)
{
    FOR_EACH (c, sweep->cases, sweep->count) {
        struct sentences verdict = {0};
        if (sweep->count > 1) {
            page_heading(page, 4, NULL, c->id);
            ranking(page, sweep, c);
            sentences_add(&verdict, TONE_PLAIN, say_verdict(sweep, c));
        }
        tables_details(page, sweep, c);
        page_list(page, &verdict);
    }
}

void section_findings(struct sentences *sentences, const struct sweep *sweep, size_t limit)
{
    say_notes(sentences, sweep, limit);
    say_crossovers(sentences, sweep, false, limit);
    say_break_even(sentences, sweep);
    say_overhead(sentences, sweep);
}
