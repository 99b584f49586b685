#include "trace/spans.h"

#include "base/memory.h"
#include "base/order.h"

#include <math.h>
#include <stdlib.h>

void spans_add(struct spans *spans, struct span span)
{
    if (span.to_us <= span.from_us)
        return;
    /* Most come nearly in order, and many touch the last. */
    struct span *last = spans->count ? &spans->items[spans->count - 1] : NULL;
    if (last && span.from_us <= last->to_us && span.to_us >= last->from_us) {
        *last = (struct span){fmin(last->from_us, span.from_us), fmax(last->to_us, span.to_us)};
        return;
    }
    spans->items = memory_extend(spans->items, spans->count, sizeof span);
    spans->items[spans->count++] = span;
}

void spans_close(struct spans *spans)
{
    order_sort(spans->items, spans->count, sizeof *spans->items, order_doubles);
    size_t kept = 0;
    FOR_EACH (span, spans->items, spans->count) {
        if (kept && span->from_us <= spans->items[kept - 1].to_us)
            spans->items[kept - 1].to_us = fmax(spans->items[kept - 1].to_us, span->to_us);
        else
            spans->items[kept++] = *span;
    }
    spans->count = kept;
    spans->before_us = kept ? memory_new(kept + 1, sizeof *spans->before_us) : NULL;
    for (size_t i = 0; i < kept; i++)
        spans->before_us[i + 1] =
            spans->before_us[i] + spans->items[i].to_us - spans->items[i].from_us;
}

void spans_free(struct spans *spans)
{
    free(spans->items);
    free(spans->before_us);
    *spans = (struct spans){0};
}

/* The first that ends after that time, or the count. */
static size_t first_after(const struct spans *spans, double time_us)
{
    size_t low = 0;
    for (size_t high = spans->count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (spans->items[middle].to_us <= time_us)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static double length_before(const struct spans *spans, double time_us)
{
    const size_t i = first_after(spans, time_us);
    return spans->before_us[i] +
           (i < spans->count ? fmax(time_us - spans->items[i].from_us, 0) : 0);
}

double spans_within(const struct spans *spans, struct span span)
{
    return spans->count
               ? fmax(length_before(spans, span.to_us) - length_before(spans, span.from_us), 0)
               : 0;
}

double spans_next(const struct spans *spans, double time_us)
{
    const size_t i = first_after(spans, time_us);
    return i < spans->count ? fmax(spans->items[i].from_us, time_us) : INFINITY;
}
