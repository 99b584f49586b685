/* Names or patterns by which the user picks some of what there is. */
#pragma once

#include "analysis/sweep.h"

/* {0} picks everything. */
struct selection {
    struct pick {
        char *pattern;
        bool used;
    } * picks;
    size_t count;
    struct names offered; /* copies, for the message about a pattern that picked nothing */
};

/* Adds each of a list with commas between. */
void selection_add(struct selection *selection, const char *list);

/* Whether the user picked this, by the name itself or by a glob, in any letter case. */
bool selection_takes(struct selection *selection, const char *name);

/* Fails if some pattern has picked nothing. `what` is "figure" or "strategy". */
bool selection_check(const struct selection *selection, const char *what, struct error *error);

void selection_free(struct selection *selection);
