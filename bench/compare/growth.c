#include "compare/growth.h"

#include "analysis/memory.h"
#include "base/text.h"
#include "base/units.h"

#include <stdlib.h>

void growth_note(struct compared_row *row, double base_bytes, const struct row_summary *now)
{
    row->growth = (struct growth){base_bytes, now->reserved_bytes, now->by_memory,
                                  now->status == ROW_SKIPPED && memory_ran_out(now->reason)};
}

static void add_note(struct compared_row *row, const char *direction)
{
    text_append(&row->note, "%sreserves %s, %s from %s", row->note ? "; " : "",
                units_bytes(row->growth.new_bytes).text, direction,
                units_bytes(row->growth.base_bytes).text);
}

/* Another process on the GPU can spoil the count, which must not fail a gate on time. */
static void judge_uncounted(struct compared_row *row)
{
    char *note =
        text_format("%s%sits memory use could not be measured%s", row->note ? row->note : "",
                    row->note ? "; " : "", isnan(row->growth.new_bytes) ? "" : " in the base");
    if (row->growth.is_ranked) {
        row_doubt(row, DOUBT_UNCOUNTED, note);
        return;
    }
    row_conclude(row, CHANGE_UNDECIDED);
    free(row->note);
    row->note = note;
}

void growth_judge(struct compared_row *row)
{
    const struct growth growth = row->growth;
    const bool grew = memory_grew(growth.base_bytes, growth.new_bytes, row->threshold);
    if (grew)
        add_note(row, "up");
    else if (memory_grew(growth.new_bytes, growth.base_bytes, row->threshold))
        add_note(row, "down");

    const bool uncounted = growth.is_ranked ? isnan(growth.base_bytes + growth.new_bytes)
                                            : isnan(growth.new_bytes) && !isnan(growth.base_bytes);
    if ((grew || growth.ran_out) && row->change != CHANGE_SLOWER) {
        row_conclude(row, CHANGE_LARGER);
        row->doubt = DOUBT_NONE;
    } else if (uncounted && row->gate == GATE_PASSED) {
        judge_uncounted(row);
    }
}
