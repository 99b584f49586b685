#include "profile/count_gate.h"

#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"

#include <stdlib.h>

const char *const count_change_names[COUNT_CHANGES] = {"more", "unknown", "less", "unchanged",
                                                       "ignored"};

/* A site's part of a figure, in either trace. */
struct part {
    const struct site *site;
    double value;
    uint32_t group; /* sites that differ only in their line */
    bool is_new, is_matched;
};

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

/* The two builds may lie in different folders. */
static uint32_t group_of(struct numbering *groups, const struct site *site)
{
    const struct place *place = &site->place;
    char *key =
        text_format("%s\n%s\n%s\n%s\n%d %d %d", basename(or_empty(place->file)),
                    place->function ? place->function : place->name, or_empty(place->operator_name),
                    site->call, site->kind, site->from, site->to);
    const uint32_t group = numbering_add(groups, key, strlen(key));
    free(key);
    return group;
}

static int by_group(const void *a, const void *b)
{
    const struct part *x = a, *y = b;
    if (x->group != y->group)
        return x->group < y->group ? -1 : 1;
    return (x->site->place.line > y->site->place.line) -
           (x->site->place.line < y->site->place.line);
}

enum likeness { SAME_LINE_AND_VALUE, SAME_VALUE, SAME_LINE, ANY };

static bool are_alike(const struct part *base, const struct part *part, enum likeness likeness)
{
    const bool same_line = base->site->place.line == part->site->place.line;
    return !base->is_new && !base->is_matched &&
           (same_line || likeness == SAME_VALUE || likeness == ANY) &&
           (base->value == part->value || likeness >= SAME_LINE);
}

static size_t count_alike(const struct part *parts, size_t count, bool is_new, double value)
{
    size_t found = 0;
    FOR_EACH (part, parts, count)
        found += part->is_new == is_new && !part->is_matched && part->value == value;
    return found;
}

static void add_cause(struct count_row *row, const struct part *part, double base)
{
    if (part->value <= base)
        return;
    row->causes = memory_extend(row->causes, row->cause_count, sizeof *row->causes);
    row->causes[row->cause_count++] = (struct cause){part->site, base, part->value};
}

/* Pairs each new line of a function with an old one, so that a line that only moved is no cause.
 * Where more new lines than old ones have one value, any of them may be the added one: all are
 * named.
 */
static void explain_group(struct count_row *row, struct part *parts, size_t count)
{
    struct part *end = parts + count;
    for (enum likeness likeness = SAME_LINE_AND_VALUE; likeness <= ANY; likeness++) {
        for (struct part *part = parts; part < end; part++) {
            struct part *base = parts;
            while (base < end && !are_alike(base, part, likeness))
                base++;
            if (!part->is_new || part->is_matched || base == end)
                continue;
            if (base->value == part->value && likeness > SAME_LINE_AND_VALUE &&
                count_alike(parts, count, true, part->value) >
                    count_alike(parts, count, false, part->value))
                continue;
            base->is_matched = part->is_matched = true;
            add_cause(row, part, base->value);
        }
    }
    FOR_EACH (part, parts, count)
        if (part->is_new && !part->is_matched)
            add_cause(row, part, 0);
}

static int largest_first(const void *a, const void *b)
{
    const struct cause *x = a, *y = b;
    const double left = x->value - x->base, right = y->value - y->base;
    return left != right ? (left < right) - (left > right)
                         : (x->site > y->site) - (x->site < y->site);
}

/* The site of the base that is in the same group, if there is just one. */
static const struct site *only_match(struct numbering *groups, const struct sites *base,
                                     const uint32_t *base_groups, const struct site *site)
{
    const uint32_t group = group_of(groups, site);
    const struct site *match = NULL;
    size_t count = 0;
    for (size_t i = 0; i < base->count; i++) {
        if (base_groups[i] == group) {
            match = &base->items[i];
            count++;
        }
    }
    return count == 1 ? match : NULL;
}

static void add_callers(struct count_row *row, struct numbering *groups, const struct sites *base,
                        const struct sites *new)
{
    uint32_t *base_groups = memory_new(base->count, sizeof *base_groups);
    for (size_t i = 0; i < base->count; i++)
        base_groups[i] = group_of(groups, &base->items[i]);
    for (struct cause *cause = row->causes; cause < row->causes + row->cause_count; cause++)
        cause->callers = callers_added(base, only_match(groups, base, base_groups, cause->site),
                                       new, cause->site);
    free(base_groups);
}

static void drop_causes(struct count_row *row)
{
    FOR_EACH (cause, row->causes, row->cause_count)
        free(cause->callers.lines);
    free(row->causes);
    row->causes = NULL;
    row->cause_count = 0;
}

static void explain(struct count_row *row, const struct sites *base, const struct sites *new)
{
    struct part *parts = memory_new(base->count + new->count, sizeof *parts);
    struct numbering groups = {0};
    size_t count = 0;
    for (size_t i = 0; i < base->count + new->count; i++) {
        const bool is_new = i >= base->count;
        const struct site *site = is_new ? &new->items[i - base->count] : &base->items[i];
        const double value = is_new ? row->count->by_site[i - base->count] : row->base->by_site[i];
        if (value > 0)
            parts[count++] = (struct part){site, value, group_of(&groups, site), is_new};
    }
    qsort(parts, count, sizeof *parts, by_group);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && parts[end].group == parts[first].group)
            end++;
        explain_group(row, parts + first, end - first);
    }
    if (row->cause_count) {
        qsort(row->causes, row->cause_count, sizeof *row->causes, largest_first);
        add_callers(row, &groups, base, new);
    }
    numbering_free(&groups);
    free(parts);
}

static enum count_change change_of(const struct count_row *row)
{
    const struct trace_count *base = row->base, *count = row->count;
    if (isinf(row->threshold))
        return COUNT_IGNORED;
    if (isnan(base->value) || isnan(count->value))
        return COUNT_UNKNOWN;
    if (count->value <= base->value * (1 + row->threshold))
        return count->value * (1 + row->threshold) < base->value ? COUNT_LESS : COUNT_SAME;
    if (count->witness <= base->witness)
        return count->span == SPAN_PEAK ? COUNT_UNKNOWN : COUNT_SAME;
    return COUNT_MORE;
}

/* One more synchronization per step is under 1% of a step that has 200, so a threshold on the total
 * would miss it. The total must have risen by all that the line adds; it does not if calls only
 * moved to another function. */
static bool has_new_line_in_loop(const struct count_row *row, const struct sites *sites)
{
    const bool is_total = row->count->span == SPAN_TOTAL;
    FOR_EACH (cause, row->causes, row->cause_count) {
        const double by_caller =
            is_total && !row->count->is_bytes ? (double)cause->callers.new_calls : 0;
        const double added = cause->base == 0 ? cause->value : by_caller;
        if (added > 0 && added <= row->count->value - row->base->value && cause->site->repeats &&
            (is_total || cause->site->in_steps.calls + 1 >= sites->step_count))
            return true;
    }
    return false;
}

static void judge(struct count_row *row, const struct sites *base, const struct sites *new,
                  const struct thresholds *thresholds)
{
    row->threshold = thresholds_for(thresholds, row->count->id);
    row->change = change_of(row);
    const bool rose_a_little = row->change == COUNT_SAME && row->count->value > row->base->value &&
                               isnan(row->count->witness) && row->count->span != SPAN_PEAK &&
                               thresholds_is_default(thresholds, row->count->id);
    if (row->change == COUNT_MORE || rose_a_little)
        explain(row, base, new);
    if (rose_a_little && has_new_line_in_loop(row, new))
        row->change = COUNT_MORE;
    if (row->change != COUNT_MORE)
        drop_causes(row);
}

static int worst_first(const void *a, const void *b)
{
    const struct count_row *x = a, *y = b;
    return x->change != y->change ? (int)x->change - (int)y->change
                                  : (x->count > y->count) - (x->count < y->count);
}

/* The steps of several processes overlap, and how many remain of them is chance. */
static bool differ_in_length(const struct counts *base, const struct counts *new)
{
    const size_t before = base->sites->step_count, after = new->sites->step_count;
    return before && after && before != after && base->processes <= 1 && new->processes <= 1;
}

static char *obstacle_of(const struct named_counts *trace)
{
    const char *cause = trace->counts.sites->trace->incomplete;
    return cause
               ? text_format("%s is incomplete: %s; --force compares it anyway", trace->name, cause)
               : NULL;
}

static char *find_obstacle(const struct count_comparison *comparison,
                           const struct named_counts *base, const struct named_counts *new,
                           bool force)
{
    char *obstacle = force ? NULL : obstacle_of(base);
    if (obstacle || (!force && (obstacle = obstacle_of(new))))
        return obstacle;
    if (base->counts.sites->count && !new->counts.sites->count)
        return text_format("%s has no allocation, copy or synchronization at all", new->name);
    if (comparison->changes[COUNT_UNKNOWN] == comparison->row_count)
        return text_copy("the two traces have no kind of count in common");
    return NULL;
}

struct count_comparison counts_compare(const struct named_counts *base,
                                       const struct named_counts *new,
                                       const struct compare_options *options)
{
    const struct counts *before = &base->counts, *after = &new->counts;
    struct count_comparison comparison = {
        base->name, new->name, .rows = memory_new(after->count, sizeof *comparison.rows)};
    const bool both_step = before->sites->step_count && after->sites->step_count;
    const bool totals_differ = differ_in_length(before, after);
    if (totals_differ)
        comparison.note =
            text_format("The traces have %s and %s steps, so their totals are not compared.",
                        units_count((double)before->sites->step_count).text,
                        units_count((double)after->sites->step_count).text);

    for (size_t i = 0; i < after->count; i++) {
        struct count_row row = {&before->all[i], &after->all[i]};
        if ((!(row.base->value > 0) && !(row.count->value > 0)) ||
            (row.count->span == SPAN_STEP && !both_step) ||
            (row.count->span == SPAN_TOTAL && totals_differ))
            continue;
        judge(&row, before->sites, after->sites, &options->thresholds);
        comparison.changes[row.change]++;
        comparison.rows[comparison.row_count++] = row;
    }
    qsort(comparison.rows, comparison.row_count, sizeof *comparison.rows, worst_first);
    comparison.obstacle = find_obstacle(&comparison, base, new, options->force);
    comparison.gate = comparison.obstacle              ? GATE_NOT_COMPARABLE
                      : comparison.changes[COUNT_MORE] ? GATE_REGRESSION
                                                       : GATE_PASSED;
    return comparison;
}

void count_comparison_free(struct count_comparison *comparison)
{
    for (size_t i = 0; i < comparison->row_count; i++)
        drop_causes(&comparison->rows[i]);
    free(comparison->rows);
    free(comparison->obstacle);
    free(comparison->note);
}
