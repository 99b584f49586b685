#include "trace/spans.h"

#include "base/memory.h"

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

static int by_start(const void *a, const void *b)
{
    const struct span *left = a, *right = b;
    return (left->from_us > right->from_us) - (left->from_us < right->from_us);
}

void spans_close(struct spans *spans)
{
    if (spans->count > 1)
        qsort(spans->items, spans->count, sizeof *spans->items, by_start);
    spans_bridge(spans, 0, &(struct spans){0});
}

void spans_free(struct spans *spans)
{
    free(spans->items);
    *spans = (struct spans){0};
}

static int place_in_span(const void *key, const void *item)
{
    const double time_us = *(const double *)key;
    const struct span *span = item;
    return (time_us >= span->to_us) - (time_us < span->from_us);
}

bool spans_hold(const struct spans *spans, double time_us)
{
    return spans->count &&
           bsearch(&time_us, spans->items, spans->count, sizeof *spans->items, place_in_span);
}

double spans_length(const struct spans *spans)
{
    double us = 0;
    FOR_EACH (span, spans->items, spans->count)
        us += span->to_us - span->from_us;
    return us;
}

double spans_overlap(const struct spans *a, const struct spans *b)
{
    double us = 0;
    for (size_t i = 0, j = 0; i < a->count && j < b->count;) {
        const struct span left = a->items[i], right = b->items[j];
        us += fmax(fmin(left.to_us, right.to_us) - fmax(left.from_us, right.from_us), 0);
        i += left.to_us <= right.to_us;
        j += right.to_us <= left.to_us;
    }
    return us;
}

void spans_bridge(struct spans *spans, double gap_us, const struct spans *obstacles)
{
    size_t last = 0, obstacle = 0;
    for (size_t i = 1; i < spans->count; i++) {
        struct span *joined = &spans->items[last];
        const struct span next = spans->items[i];
        while (obstacle < obstacles->count && obstacles->items[obstacle].to_us <= joined->to_us)
            obstacle++;
        const bool clear =
            obstacle == obstacles->count || obstacles->items[obstacle].from_us >= next.from_us;
        if (next.from_us <= joined->to_us || (clear && next.from_us - joined->to_us < gap_us))
            joined->to_us = fmax(joined->to_us, next.to_us);
        else
            spans->items[++last] = next;
    }
    spans->count = size_min(spans->count, last + 1);
}
