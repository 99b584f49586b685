#include "report/site/machines.h"

#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"
#include "report/tables/cells.h"

enum { NAMED_MACHINES = 10 };

static char *oddities(const struct machine *machine)
{
    char *text = NULL;
    if (machine->failed)
        text_append(&text, "Fails %s that most machines can run. ",
                    units_count_of(machine->failed, "row").text);
    if (!machine->extreme_row) {
        text_append(&text, "Its times are normal.");
        return text;
    }
    const bool slow = machine->slower >= machine->faster;
    text_append(&text, "%s than the rest in %zu of %zu rows; %s takes %s the fleet's median.",
                slow ? "Slower" : "Faster", slow ? machine->slower : machine->faster, machine->rows,
                machine->extreme_row, phrase_factor(machine->extreme).text);
    return text;
}

void machines_say(struct sentences *sentences, const char *gpu, const struct fleet *fleet)
{
    size_t apart = 0, compared = 0;
    for (size_t i = 0; i < fleet->count; i++) {
        apart += fleet->machines[i].apart;
        compared += fleet->machines[i].rows || fleet->machines[i].failed;
    }
    char *text =
        !compared ? text_format("The %zu machines share too few rows to be compared.", fleet->count)
        : apart   ? text_format("%zu of %zu machines differ%s from the rest.", apart, compared,
                              apart > 1 ? "" : "s")
                  : text_format("None of the %zu machines differs from the rest.", compared);
    sentences_add(sentences, TONE_PLAIN, text)->subject = text_copy(gpu);
    for (size_t i = 0; i < size_min(apart, NAMED_MACHINES); i++)
        sentences_add(sentences, TONE_WARNING, oddities(&fleet->machines[i]))->subject =
            text_copy(fleet->machines[i].name);
}

void machines_table(struct page page, const struct fleet *fleet)
{
    static const char *const headings[] = {"runs",   "rows",         "slower",      "faster",
                                           "failed", "typical time", "most extreme"};
    struct table table = {0};
    table_column(&table, "machine", ALIGN_LEFT, 0);
    for (size_t i = 0; i < COUNT_OF(headings); i++)
        table_column(&table, headings[i], ALIGN_RIGHT, 0);
    table_column(&table, "in row", ALIGN_LEFT, 0);
    FOR_EACH (m, fleet->machines, fleet->count) {
        const size_t counts[] = {m->runs, m->rows, m->slower, m->faster, m->failed};
        table_cell(&table, m->apart ? TONE_BAD : TONE_PLAIN, "%s", m->name);
        for (size_t i = 0; i < COUNT_OF(counts); i++)
            cells_figure(&table, TONE_PLAIN, units_count, counts[i] ? (double)counts[i] : NAN);
        cells_figure(&table, TONE_PLAIN, phrase_factor, m->typical);
        cells_figure(&table, TONE_PLAIN, phrase_factor, m->extreme_row ? m->extreme : NAN);
        table_cell(&table, TONE_PLAIN, "%s", m->extreme_row ? m->extreme_row : "");
    }
    page_table(page, &table);
}
