#include "report/tables/section.h"

#include "base/memory.h"
#include "base/text.h"
#include "report/prose/phrase.h"
#include "report/prose/say.h"
#include "report/tables/cells.h"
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
    struct table table = tables_ranking(sweep, c);
    cells_write(page, &table);
    bool outpaced = false;
    for (size_t i = 0; i < c->row_count; i++)
        outpaced |= c->rows[i].outpaced;
    if (outpaced)
        page_caption(page, "  * clearly slower than the best, so measured only briefly");
}

void section_table(struct page page, const struct sweep *sweep)
{
    if (sweep->count == 1) {
        ranking(page, sweep, sweep->cases);
    } else if (tables_have_verdicts(sweep)) {
        struct table table = tables_winners(sweep);
        cells_write(page, &table);
    } else {
        tables_times(page, sweep);
    }
}

/* Columns of one meaning, such as the speed-ups over two baselines, share an entry. */
static void add_to_key(struct sentences *key, const struct column *column)
{
    for (size_t i = 0; i < key->count; i++) {
        struct sentence *entry = &key->items[i];
        if (!text_equal(entry->text, column->meaning))
            continue;
        if (!strstr(entry->subject, column->heading))
            text_append(&entry->subject, ", %s", column->heading);
        return;
    }
    sentences_add(key, TONE_FAINT, text_copy(column->meaning))->subject =
        text_copy(column->heading);
}

void section_key(struct sentences *key, const struct sweep *sweep, enum markup markup)
{
    if (sweep->count > 1 && !tables_have_verdicts(sweep))
        return;
    struct table table =
        sweep->count == 1 ? tables_ranking(sweep, sweep->cases) : tables_winners(sweep);
    for (size_t i = 0; i < table.column_count; i++)
        if (table.columns[i].meaning && table_shows(&table, i, markup))
            add_to_key(key, &table.columns[i]);
    table_free(&table);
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
