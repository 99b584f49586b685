/* From a call's stack to the place in the user's code that made it. */
#pragma once

#include "plan/traced.h"
#include "trace/trace.h"

/* Texts that are not known are null. */
struct place {
    const char *name; /* "train.py:14"; else the function, the operator or the range */
    const char *file, *function, *operator_name;
    const char *within; /* the line of an installed package that makes the call for this one */
    uint32_t line;
    enum language language;
    bool is_code; /* it comes from a stack, and not from an operator or a range */
};

struct locator {
    const struct trace *trace;
    struct stack_summary *stacks; /* by stack, with 0 */
    struct numbering pairs;       /* of stack and ranges, into `found` */
    struct located *found;
    struct numbering keys; /* into `items` */
    struct place *items;
};

/* A place's number, from 1, and the frame of the user's code that called its function, or 0. */
struct located {
    uint32_t place, caller;
};

struct locator locator_new(const struct trace *trace);
struct located locator_find(struct locator *locator, uint32_t stack, uint32_t ranges);
void locator_free(struct locator *locator);

/* Valid until the next place is located. */
static inline const struct place *locator_place(const struct locator *locator, uint32_t number)
{
    return &locator->items[number - 1];
}

/* "train.py:14", or the function. For the caller to free. */
char *place_name_of(struct stack_frame frame);
