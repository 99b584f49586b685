#include "analysis/memory.h"

#include "base/text.h"

bool memory_ran_out(const char *reason)
{
    return reason && text_after(reason, MEMORY_RAN_OUT);
}

bool memory_fit_once(const char *reason)
{
    return reason && text_after(reason, MEMORY_FIT_ONCE);
}

double memory_reserved(const struct row *row)
{
    return row_counter(row, COUNTER_RESERVED);
}

struct winners memory_leanest(const struct result_case *c)
{
    double least = NAN;
    FOR_EACH (row, c->rows, c->row_count)
        least = fmin(least, memory_reserved(row));

    struct winners leanest = {0};
    FOR_EACH (row, c->rows, c->row_count) {
        if (!(memory_reserved(row) <= least + MEMORY_GRANULE_BYTES))
            continue;
        winners_add(&leanest, row->name);
        char *name = leanest.names[leanest.count - 1];
        size_t place = leanest.count - 1;
        for (; place > 0 && row_median(case_row(c, leanest.names[place - 1]), c->rank_by) >
                                row_median(row, c->rank_by);
             place--)
            leanest.names[place] = leanest.names[place - 1];
        leanest.names[place] = name;
    }
    return leanest;
}

const struct row *memory_winner(const struct result_case *c)
{
    size_t counted = 0;
    FOR_EACH (row, c->rows, c->row_count)
        counted += isnan(memory_reserved(row)) ? 0 : 1;
    struct winners leanest = memory_leanest(c);
    const struct row *winner =
        leanest.count && leanest.count < counted ? case_row(c, leanest.names[0]) : NULL;
    winners_free(&leanest);
    return winner;
}

bool memory_grew(double before_bytes, double after_bytes, double threshold)
{
    return after_bytes - before_bytes > fmax(threshold * before_bytes, MEMORY_GRANULE_BYTES);
}
