/* Which call of the library a winner stands for. */
#include "report/prose/say.h"

#include "base/memory.h"
#include "base/text.h"
#include "report/prose/glossary.h"

#include <stdlib.h>

static const char *call_of(const char *suite, const char *name)
{
    const struct strategy *strategy = glossary_strategy(suite, name);
    return strategy ? strategy->call : NULL;
}

/* Of those that tie, the one whose call has the shortest description. */
static void add_plainest(struct names *names, const char *suite, struct winners winners)
{
    const char *plainest = NULL;
    FOR_EACH (name, winners.names, winners.count) {
        const char *call = call_of(suite, *name);
        if (call && (!plainest || strlen(call) < strlen(call_of(suite, plainest))))
            plainest = *name;
    }
    if (plainest)
        names_add(names, plainest);
}

void say_calls(char **text, const struct sweep *sweep, const struct result_case *only)
{
    const char *suite = sweep->cases->suite;
    struct names names = {0};
    FOR_EACH (c, only ? only : sweep->cases, only ? 1 : sweep->count) {
        add_plainest(&names, suite, sweep_winners(sweep, c, USE_REPEATED));
        add_plainest(&names, suite, sweep_winners(sweep, c, USE_GENTLE));
    }
    for (size_t i = 0; i < names.count; i++)
        text_append(text, "%s`%s` is %s%s", i ? "; " : " In the gpucopy library, ", names.items[i],
                    call_of(suite, names.items[i]), i + 1 == names.count ? "." : "");
    free(names.items);
}
