/* Sorts the arrays of a call by address, and looks closely only at those whose bounds meet. */
#include "pair.h"
#include "region.h"

#include <math.h>

enum { FEW_SPANS = 16 };

struct span {
    uintptr_t start, end;
    uint32_t item;
    bool written;
};

/* Each pair has two, and as many again to sort in. */
_Static_assert(4 * sizeof(struct span) <= OVERLAP_ROOM_BYTES, "the room is too small");

struct search {
    struct pair *pairs;
    const struct reader *to, *from;
    struct span *spare; /* room to sort in */
};

static size_t run_end(const struct span *spans, size_t first, size_t count)
{
    size_t end = first + (first < count);
    while (end < count && spans[end - 1].start <= spans[end].start)
        end++;
    return end;
}

/* A merge sort of the runs that are in order already, as those of an allocator's blocks mostly are.
 * With qsort a long list of small tensors would take a third longer. */
static void sort_spans(struct span *spans, size_t count, struct span *spare)
{
    while (run_end(spans, 0, count) < count)
        for (size_t first = 0, end; first < count; first = end) {
            const size_t middle = run_end(spans, first, count);
            end = run_end(spans, middle, count);
            memcpy(spare, spans + first, (middle - first) * sizeof *spans);
            const struct span *left = spare, *right = spans + middle;
            for (struct span *out = spans + first; left < spare + (middle - first); out++)
                *out = right < spans + end && right->start < left->start ? *right++ : *left++;
        }
}

static struct region region_of(const struct search *search, const struct span *span)
{
    return box_side(&search->pairs[span->item].box, span->written);
}

static bool covers(struct region outer, struct region inner)
{
    const struct memory_range all = region_bounds(outer), part = region_bounds(inner);
    const bool has_gaps = all.bytes != outer.width * outer.height * outer.depth;
    if (has_gaps)
        return memcmp(&outer, &inner, sizeof outer) == 0;
    return all.start <= part.start && part.start + part.bytes <= all.start + all.bytes;
}

/* Whether the two take each byte that both write from the same place. */
static bool agree(const struct gpucopy_box *a, const struct gpucopy_box *b)
{
    return a->to_pitch == a->from_pitch && a->to_slice_pitch == a->from_slice_pitch &&
           b->to_pitch == b->from_pitch && b->to_slice_pitch == b->from_slice_pitch &&
           (uintptr_t)a->to - (uintptr_t)a->from == (uintptr_t)b->to - (uintptr_t)b->from;
}

static bool fail_overlap(const struct search *search, const struct span *to,
                         const struct span *other)
{
    const Py_ssize_t item = (Py_ssize_t)to->item;
    if (to->item == other->item)
        return array_fail(search->to, item, PyExc_ValueError,
                          "overlaps its source: copy from a clone of that");
    PyObject *name =
        array_name(other->written ? search->to : search->from, (Py_ssize_t)other->item);
    if (name)
        array_fail(search->to, item, PyExc_ValueError,
                   "overlaps %U, and the copies of one call have no order: use two calls", name);
    Py_XDECREF(name);
    return false;
}

/* At least one of the two is written. */
static bool resolve(const struct search *search, const struct span *a, const struct span *b)
{
    const bool a_leads = a->written && (!b->written || a->item > b->item);
    const struct span *to = a_leads ? a : b, *other = a_leads ? b : a;
    if (!regions_overlap(region_of(search, to), region_of(search, other)))
        return true;
    struct pair *earlier = &search->pairs[other->item];
    if (other->written && covers(region_of(search, to), region_of(search, other)))
        return earlier->overwritten = true;
    return (other->written && agree(&search->pairs[to->item].box, &earlier->box)) ||
           fail_overlap(search, to, other);
}

struct folding {
    bool by_slices;
    size_t period;
    double
        crowding; /* how many spans would cover a place on average; infinite if they do not fit */
};

static struct span folded(const struct search *search, struct span span, uintptr_t base,
                          struct folding folding)
{
    span.start = (span.start - base) % folding.period;
    span.end = span.start + region_repetition(region_of(search, &span), folding.by_slices, 0).bytes;
    return span;
}

static struct folding try_folding(const struct search *search, const struct span *spans,
                                  size_t count, bool by_slices)
{
    struct folding folding = {by_slices};
    for (size_t i = 0; i < count; i++)
        folding.period =
            region_repetition(region_of(search, &spans[i]), by_slices, folding.period).period;
    if (!folding.period)
        folding.crowding = INFINITY;
    for (size_t i = 0; i < count && folding.period; i++) {
        const struct span span = folded(search, spans[i], spans->start, folding);
        folding.crowding += span.end > folding.period
                                ? INFINITY
                                : (double)(span.end - span.start) / (double)folding.period;
    }
    return folding;
}

/* The bounds of a matrix's columns all meet. Their places within a row do not. */
static void fold_into_period(const struct search *search, struct span *spans, size_t count)
{
    const struct folding by_rows = try_folding(search, spans, count, false);
    const struct folding by_slices = try_folding(search, spans, count, true);
    const struct folding best = by_slices.crowding < by_rows.crowding ? by_slices : by_rows;
    if (!best.period || isinf(best.crowding))
        return;
    const uintptr_t base = spans->start;
    for (size_t i = 0; i < count; i++)
        spans[i] = folded(search, spans[i], base, best);
    sort_spans(spans, count, search->spare);
}

static bool resolve_group(const struct search *search, struct span *spans, size_t count)
{
    if (count > FEW_SPANS)
        fold_into_period(search, spans, count);
    for (const struct span *a = spans; a < spans + count; a++)
        for (const struct span *b = a + 1; b < spans + count && b->start < a->end; b++)
            if ((a->written || b->written) && !resolve(search, a, b))
                return false;
    return true;
}

static bool resolve_all(const struct search *search, struct span *spans, size_t count)
{
    sort_spans(spans, count, search->spare);
    for (size_t first = 0, end; first < count; first = end) {
        uintptr_t reach = spans[first].end;
        bool any_written = spans[first].written;
        for (end = first + 1; end < count && spans[end].start < reach; end++) {
            reach = spans[end].end > reach ? spans[end].end : reach;
            any_written |= spans[end].written;
        }
        if (end - first > 1 && any_written && !resolve_group(search, &spans[first], end - first))
            return false;
    }
    return true;
}

/* Lists the destinations, and those sources that lie among the ones on their side of PCIe. */
static size_t list_spans(const struct pair *pairs, size_t count, struct span *spans)
{
    struct span written[2] = {{UINTPTR_MAX}, {UINTPTR_MAX}}; /* on the host, on the GPU */
    size_t listed = 0;
    for (int is_written = 1; is_written >= 0; is_written--)
        for (size_t item = 0; item < count; item++) {
            const struct pair *pair = &pairs[item];
            struct span *all =
                &written[(is_written ? pair->route.to : pair->route.from) == GPUCOPY_DEVICE];
            if (!pair->box.width || (!is_written && !all->end))
                continue;
            const struct memory_range bounds = region_bounds(box_side(&pair->box, is_written));
            const struct span span = {bounds.start, bounds.start + bounds.bytes, (uint32_t)item,
                                      is_written};
            if (is_written) {
                all->start = span.start < all->start ? span.start : all->start;
                all->end = span.end > all->end ? span.end : all->end;
            }
            if (span.start < all->end && all->start < span.end)
                spans[listed++] = span;
        }
    return listed;
}

bool pairs_resolve_overlap(struct pair *pairs, size_t count, void *room, const struct reader *to,
                           const struct reader *from)
{
    struct span *spans = room;
    const size_t listed = list_spans(pairs, count, spans);
    return resolve_all(&(struct search){pairs, to, from, spans + listed}, spans, listed);
}
