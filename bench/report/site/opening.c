#include "report/site/writer.h"

#include "base/memory.h"
#include "base/text.h"
#include "report/prose/advice.h"
#include "report/prose/phrase.h"
#include "report/prose/say.h"
#include "report/site/machines.h"

#include <stdlib.h>

/* Answers are folded away once they have filled about a screen and a half of a phone, so that the
 * figure is not far off. */
enum { MOST_OPEN_LETTERS = 1100, HEADLINE_CROSSOVERS = 1 };

struct opening {
    const struct writer *writer;
    struct sentences open, folded;
    size_t answers, letters;
    struct names explained;
    const struct chapter *pictured;
    char *pictured_terms; /* those in its figure that no answer before has explained */
};

static size_t letters_of(const struct sentence *sentence)
{
    return strlen(sentence->text) + (sentence->subject ? strlen(sentence->subject) : 0) +
           (sentence->aside ? strlen(sentence->aside) : 0);
}

static char *subject_of(const struct writer *writer, const struct run *run,
                        const struct chapter *chapter)
{
    const bool untitled = chapter->title == chapter->sweep.cases->benchmark;
    char *subject = untitled && writer->shown > 1 ? text_format("%s, %s", run->file, chapter->title)
                                                  : text_copy(chapter->title);
    if (writer->several_gpus)
        text_append(&subject, " (%s)", phrase_gpu(&run->result));
    return subject;
}

static void add_answer(struct opening *opening, const struct run *run,
                       const struct chapter *chapter)
{
    struct sentences parts = {0};
    sentences_add(&parts, TONE_PLAIN, say_summary(&chapter->sweep));
    say_crossovers(&parts, &chapter->sweep, true, HEADLINE_CROSSOVERS);
    say_notes(&parts, &chapter->sweep, 1);

    size_t letters = opening->letters;
    FOR_EACH (part, parts.items, parts.count)
        letters += letters_of(part);
    const bool open = !opening->answers++ || letters < MOST_OPEN_LETTERS;
    char *subject = subject_of(opening->writer, run, chapter);
    struct sentence *answer =
        writer_join(open && !opening->folded.count ? &opening->open : &opening->folded, &parts,
                    subject, chapter->anchor);
    answer->aside = say_terms(&chapter->sweep, answer->text, &opening->explained);
    opening->letters += letters_of(answer);
    free(subject);
    if (chapter == opening->pictured)
        opening->pictured_terms = say_terms(&chapter->sweep, NULL, &opening->explained);
}

static void add_alerts(struct opening *opening, bool warned)
{
    const struct report *report = opening->writer->report;
    struct sentences *open = &opening->open;
    if (warned) {
        struct sentence *pointer =
            sentences_add(open, TONE_WARNING, text_copy("read them before you quote a number."));
        pointer->subject = text_copy("Warnings");
        pointer->anchor = text_copy(ANCHOR_WARNINGS);
    }
    FOR_EACH (model, report->models, report->model_count)
        machines_say(open, model->gpu, &model->fleet);
    FOR_EACH (sentence, open->items, open->count)
        opening->letters += letters_of(sentence);
}

static void advise(const struct writer *writer)
{
    FOR_EACH (run, writer->report->runs, writer->report->run_count) {
        char *title = writer->shown > 1 ? text_format("What to change: %s", run->file)
                                        : text_copy("What to change");
        if (run->advice.count && run->advice.items->traced.given) {
            advice_write_sites(writer->page, &run->advice);
            advice_write(writer->page, title, &run->advice);
            writer_figures(writer, run->savings);
        }
        free(title);
    }
}

void opening_write(const struct writer *writer, bool warned)
{
    struct opening opening = {writer, .pictured = writer_pictured(writer)};
    add_alerts(&opening, warned);
    FOR_EACH (run, writer->report->runs, writer->report->run_count)
        FOR_EACH (chapter, run->chapters, run->chapter_count)
            add_answer(&opening, run, chapter);
    if (!writer->chapters)
        sentences_add(&opening.open, TONE_PLAIN, text_copy("There are no cases."));

    advise(writer);
    page_heading(writer->page, 2, NULL, "Findings");
    page_list(writer->page, &opening.open);
    if (opening.folded.count) {
        char *summary = text_format("%s more", units_count((double)opening.folded.count).text);
        page_fold(writer->page, summary);
        page_list(writer->page, &opening.folded);
        page_unfold(writer->page);
        free(summary);
    }
    if (opening.pictured) {
        const size_t first = opening.pictured->figures.first;
        writer_figures(writer, (struct figure_range){first, first + 1});
        page_aside(writer->page, opening.pictured_terms);
    }
    say_forget_terms(&opening.explained);
}
