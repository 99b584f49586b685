/* Each strategy's time against the delay that it causes to the work beside it. */
#include "report/figures/figures.h"

#include "base/memory.h"
#include "base/text.h"
#include "report/figures/scatter.h"

#include <stdlib.h>

static struct estimate stall_of(const struct row *row)
{
    const struct series *stall = row_series(row, "stall");
    return stall ? stall->us : ESTIMATE_UNKNOWN;
}

static double slowest_gentle_us(const struct result_case *c)
{
    double fastest = NAN;
    FOR_EACH (row, c->rows, c->row_count)
        if (row_series(row, "stall"))
            fastest = fmin(fastest, row_median(row, "time"));
    return VERDICT_GENTLE_SLACK * fastest;
}

void figure_stalls(const struct subject *subject, struct panels panels)
{
    char *limit = text_format("%gx the fastest time", VERDICT_GENTLE_SLACK);
    scatter_draw(
        subject, panels,
        &(struct scatter_kind){
            .what = "time against the neighbour's stall",
            .axis = "stall of the neighbour",
            .quantity = QUANTITY_US,
            .cost = stall_of,
            .time_line = subject->sweep->judged ? slowest_gentle_us : NULL,
            .line_label = limit,
            .key = "The stall is how much later the work beside the copy ends. Points are medians; "
                   "lower and further left is better.",
            .line_key = "Of those left of the dotted line, the lowest is the gentlest choice.",
        });
    free(limit);
}
