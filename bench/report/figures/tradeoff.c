/* The memory that each strategy reserves against its time. */
#include "report/figures/figures.h"

#include "analysis/memory.h"
#include "report/figures/scatter.h"

static struct estimate reserved_by(const struct row *row)
{
    const double bytes = memory_reserved(row);
    return (struct estimate){bytes, bytes, bytes};
}

static double needed_bytes(const struct result_case *c)
{
    return row_counter(memory_winner(c), "requested_bytes");
}

void figure_tradeoff(const struct subject *subject, struct panels panels)
{
    static const struct scatter_kind kind = {
        .what = "reserved memory against time",
        .axis = "memory reserved",
        .quantity = QUANTITY_BYTES,
        .cost = reserved_by,
        .cost_line = needed_bytes,
        .line_label = "memory requested",
        .key = "Memory is the peak that a strategy reserves, and times are medians; lower and "
               "further left is better.",
        .line_key = "No strategy can go below the dotted line.",
    };
    scatter_draw(subject, panels, &kind);
}
