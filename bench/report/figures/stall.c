/* Each strategy's time against the delay that it causes to the work beside it. */
#include "report/figures/figures.h"

#include "report/figures/scatter.h"

static struct estimate stall_of(const struct row *row)
{
    const struct series *stall = row_series(row, "stall");
    return stall ? stall->us : ESTIMATE_UNKNOWN;
}

void figure_stalls(const struct subject *subject, struct panels panels)
{
    scatter_draw(subject, panels,
                 &(struct scatter_kind){
                     .what = "copy time against stall of concurrent kernels",
                     .axis = "stall of concurrent kernels",
                     .quantity = QUANTITY_US,
                     .cost = stall_of,
                     .key = "The stall is how much one copy delays the kernels that run at the "
                            "same time. Points are medians; lower and further left is better.",
                 });
}
