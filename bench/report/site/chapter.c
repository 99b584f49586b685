#include "report/site/writer.h"

#include "base/text.h"
#include "report/prose/say.h"
#include "report/tables/section.h"
#include "report/tables/tables.h"

#include <stdlib.h>

enum {
    MOST_OPEN_CHAPTERS = 12,
    SENTENCES_OF_A_KIND = 10,
    MOST_OPEN_CASES = 16,
    MOST_DETAILED_CASES = 64,
    MOST_LISTED_CASES = 2000
};

static void tables(struct page page, const struct sweep *sweep)
{
    if (sweep->count > MOST_LISTED_CASES) {
        page_paragraph(page, TONE_FAINT, "Too many cases to list here; gpubench show prints them.");
        return;
    }
    if (sweep->count > MOST_OPEN_CASES)
        page_fold(page, "The winner of each case");
    section_table(page, sweep);
    if (sweep->count > MOST_OPEN_CASES)
        page_unfold(page);
    if (sweep->count > 1 && tables_have_verdicts(sweep)) {
        page_fold(page, "Every strategy's time");
        tables_times(page, sweep);
        page_unfold(page);
    }
    if (sweep->count <= MOST_DETAILED_CASES) {
        page_fold(page, sweep->count > 1 ? "Every case in full" : "Set-up, phases and counters");
        section_cases(page, sweep);
        page_unfold(page);
    }
}

static void details(const struct writer *writer, const struct chapter *chapter,
                    struct names *explained)
{
    struct sentences findings = {0};
    struct figure_range figures = chapter->figures;
    /* The page opens with one figure and the terms in it, which would soon come round again. */
    const bool pictured = chapter == writer_pictured(writer);
    figures.first += pictured;
    if (pictured)
        page_caption(writer->page, "Its first figure is shown above, under Findings.");
    else
        page_aside(writer->page, say_terms(&chapter->sweep, NULL, explained));
    writer_first_figures(writer, figures, !pictured);
    section_findings(&findings, &chapter->sweep, SENTENCES_OF_A_KIND);
    page_list(writer->page, &findings);
    if (chapter->sweep.strategies.count)
        tables(writer->page, &chapter->sweep);
    page_link(writer->page, ANCHOR_CONTENTS, "Back to the contents");
}

void chapter_write(const struct writer *writer, const struct run *run,
                   const struct chapter *chapter)
{
    const bool folded = writer->chapters > MOST_OPEN_CHAPTERS;
    struct names explained = {0};
    char *summary = say_summary(&chapter->sweep);
    section_heading(writer->page, 3, chapter->anchor, &run->result, &chapter->sweep, false);
    page_paragraph(writer->page, TONE_PLAIN, summary);
    if (folded) {
        page_aside(writer->page, say_terms(&chapter->sweep, summary, &explained));
        page_fold(writer->page, "Figures and tables");
    }
    details(writer, chapter, &explained);
    if (folded)
        page_unfold(writer->page);
    say_forget_terms(&explained);
    free(summary);
}
