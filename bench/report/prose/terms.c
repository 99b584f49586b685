#include "report/prose/say.h"

#include "analysis/pair.h"
#include "base/memory.h"
#include "base/text.h"
#include "report/prose/glossary.h"

#include <stdlib.h>

/* For the caller to free; empty where nothing is known. */
static char *summary_of(const struct result_case *c, const struct row *row)
{
    const struct strategy *strategy = glossary_strategy(c->suite, row->name);
    if (pair_is_base(row))
        return text_format("The older build of `%.*s`",
                           (int)(strlen(row->name) - strlen(PAIR_SUFFIX)), row->name);
    return text_copy(row->summary ? row->summary : strategy ? strategy->help : "");
}

static void explain(char **terms, struct names *explained, const char *term, const char *meaning)
{
    const size_t length = strlen(meaning);
    char *line = text_format("%s: %s%s", term, meaning, meaning[length - 1] == '.' ? "" : ".");
    if (names_find(*explained, line) < explained->count) {
        free(line);
        return;
    }
    names_add(explained, line);
    text_append(terms, "%s%s", *terms ? " " : "", line);
}

char *say_terms(const struct sweep *sweep, const char *text, struct names *explained)
{
    char *terms = NULL;
    struct names seen = {0};
    bool has_ceiling = false;
    FOR_EACH (c, sweep->cases, sweep->count) {
        has_ceiling |= c->ceiling != NULL;
        FOR_EACH (row, c->rows, c->row_count) {
            const size_t known = seen.count;
            if (names_add(&seen, row->name) < known)
                continue;
            char *term = text_format("`%s`", row->name);
            char *summary = summary_of(c, row);
            if (*summary && (!text || strstr(text, term)))
                explain(&terms, explained, term, summary);
            free(summary);
            free(term);
        }
    }
    if (has_ceiling && (!text || strstr(text, "the ceiling")))
        explain(&terms, explained, "The ceiling",
                "A plain contiguous copy of the same bytes, which shows what the hardware can do");
    free(seen.items);
    return terms;
}

void say_forget_terms(struct names *explained)
{
    for (size_t i = 0; i < explained->count; i++)
        free((char *)explained->items[i]);
    free(explained->items);
    *explained = (struct names){0};
}
