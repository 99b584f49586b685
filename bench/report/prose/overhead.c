#include "report/prose/say.h"

#include "analysis/memory.h"
#include "analysis/ranking.h"
#include "base/memory.h"
#include "base/text.h"
#include "report/prose/phrase.h"

#include <stdlib.h>

/* A small job's waste is only the driver's smallest block. */
static const double notable_overhead = 1.5, notable_waste_bytes = 4 * MIB;

static double reserved_by(const struct result_case *c, const char *strategy)
{
    return memory_reserved(case_row(c, strategy));
}

static double requested_of(const struct result_case *c, const char *strategy)
{
    return row_counter(case_row(c, strategy), "requested_bytes");
}

/* The case in which the strategy wastes most bytes, of those where it reserves more than `above`
 * and the waste is worth a word. */
static const struct result_case *most_wasteful(const struct sweep *sweep, const char *strategy,
                                               double above)
{
    const struct result_case *worst = NULL;
    double most = notable_waste_bytes;
    FOR_EACH (c, sweep->cases, sweep->count) {
        const double waste = reserved_by(c, strategy) - requested_of(c, strategy);
        if (ranking_overhead(case_row(c, strategy)) >= notable_overhead && waste >= most &&
            reserved_by(c, strategy) > above) {
            worst = c;
            most = waste;
        }
    }
    return worst;
}

/* A pool reserves its first block however little is requested. That is one finding, and its ratio
 * to a tiny request would hide the others. Returns the block's size, or 0 where none shows. */
static double add_floor(struct group_by *clauses, const struct sweep *sweep, size_t place)
{
    const char *strategy = sweep->strategies.items[place];
    double floor_bytes = NAN, least = NAN, most = NAN;
    FOR_EACH (c, sweep->cases, sweep->count)
        floor_bytes = fmin(floor_bytes, reserved_by(c, strategy));
    FOR_EACH (c, sweep->cases, sweep->count) {
        if (reserved_by(c, strategy) == floor_bytes) {
            least = fmin(least, requested_of(c, strategy));
            most = fmax(most, requested_of(c, strategy));
        }
    }
    if (!(most > 2 * least && floor_bytes - least >= notable_waste_bytes))
        return 0;
    group_by_add(clauses, place, "at least %s, even for %s", units_bytes(floor_bytes).text,
                 units_bytes(least).text);
    return floor_bytes;
}

/* The cases that reserve and request what `worst` does: none of them is more to blame than another.
 */
static char *where_alike(const struct sweep *sweep, const struct result_case *worst,
                         const char *strategy)
{
    struct group alike = {.items = memory_new(sweep->count, sizeof *alike.items)};
    for (size_t i = 0; i < sweep->count; i++)
        if (reserved_by(&sweep->cases[i], strategy) == reserved_by(worst, strategy) &&
            requested_of(&sweep->cases[i], strategy) == requested_of(worst, strategy))
            alike.items[alike.count++] = i;
    char *where = say_where(sweep, &alike, "");
    free(alike.items);
    return where;
}

static void add_waste(struct group_by *clauses, const struct sweep *sweep, size_t place,
                      double above)
{
    const char *strategy = sweep->strategies.items[place];
    const struct result_case *c = most_wasteful(sweep, strategy, above);
    if (!c)
        return;
    char *where = where_alike(sweep, c, strategy);
    group_by_add(clauses, place, "%s the memory requested%s: %s for %s",
                 phrase_factor(ranking_overhead(case_row(c, strategy))).text, where,
                 units_bytes(reserved_by(c, strategy)).text,
                 units_bytes(requested_of(c, strategy)).text);
    free(where);
}

void say_overhead(struct sentences *sentences, const struct sweep *sweep)
{
    struct group_by clauses = {0};
    for (size_t i = 0; sweep->judged && i < sweep->strategies.count; i++)
        add_waste(&clauses, sweep, i, add_floor(&clauses, sweep, i));
    group_by_close(&clauses);
    FOR_EACH (clause, clauses.groups, clauses.count) {
        char *text = phrase_group(sweep->strategies, clause);
        text_append(&text, " reserve%s %s.", clause->count > 1 ? "" : "s", clause->key);
        sentences_add(sentences, TONE_PLAIN, text);
    }
    group_by_free(&clauses);
}
