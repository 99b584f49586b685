#include "profile/count_callers.h"

#include "base/memory.h"
#include "base/text.h"

#include <stdlib.h>

enum { LINES_NAMED = 3, LEAST_LOOP_CALLS = 3 };

struct similar_callers {
    size_t count;  /* callers in that function with as many calls */
    bool has_line; /* one on that very line has at least as many */
};

static struct similar_callers similar_in(const struct sites *sites, const struct site *site,
                                         struct stack_frame frame, size_t calls)
{
    struct similar_callers similar = {0};
    FOR_EACH (caller, site->callers, site->caller_count) {
        const struct stack_frame other = stacks_frame(&sites->trace->stacks, caller->frame);
        if (!text_equal(other.function, frame.function))
            continue;
        similar.count += caller->calls == calls;
        similar.has_line |= other.line == frame.line && caller->calls >= calls;
    }
    return similar;
}

/* A caller that only moved to another line has a similar one in the base trace. If the runs differ
 * in length, a caller inside a loop has none. */
struct added_callers callers_added(const struct sites *base, const struct site *old,
                                   const struct sites *sites, const struct site *site)
{
    struct added_callers added = {0};
    if (!old || site->caller_count < 2 || base->step_count != sites->step_count)
        return added;
    size_t named = 0;
    FOR_EACH (caller, site->callers, site->caller_count) {
        const struct stack_frame frame = stacks_frame(&sites->trace->stacks, caller->frame);
        const struct similar_callers before = similar_in(base, old, frame, caller->calls);
        if (before.has_line || before.count >= similar_in(sites, site, frame, caller->calls).count)
            continue;
        if (site->caller_count > old->caller_count && caller->calls >= LEAST_LOOP_CALLS)
            added.new_calls = caller->calls;
        char *name = place_name_of(frame);
        if (named++ < LINES_NAMED)
            text_append(&added.lines, "%s%s", added.lines ? " or " : "", name);
        free(name);
    }
    if (named > LINES_NAMED)
        text_append(&added.lines, " or others");
    return added;
}
