/* Each strategy's time against another of its costs, as a named point: a panel a case. */
#pragma once

#include "report/figures/frame.h"
#include "report/figures/scale.h"

struct scatter_kind {
    const char *what; /* as frame_lay_out takes it */
    const char *axis; /* the title of the other cost */
    enum quantity quantity;
    struct estimate (*cost)(const struct row *row); /* unknown for a row that gets no point */

    /* A dotted line in each panel, at this cost; or null. */
    double (*cost_line)(const struct result_case *c);
    const char *line_label;

    const char *key, *line_key; /* for the caption: how to read the points, and the line */
};

void scatter_draw(const struct subject *subject, struct panels panels,
                  const struct scatter_kind *kind);
