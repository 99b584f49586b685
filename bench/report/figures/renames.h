/* The names that the user wants strategies to have in figures. */
#pragma once

#include "analysis/sweep.h"

/* {0} renames nothing. */
struct renames {
    struct rename {
        char *from, *to;
    } * items;
    size_t count;
};

/* Reads "OLD=NEW". */
bool renames_add(struct renames *renames, const char *text, struct error *error);

/* The strategy's new name, or else its own. */
const char *renames_apply(const struct renames *renames, const char *strategy);

/* Fails if an old name is none of these strategies, or if two of them would get one name. */
bool renames_check(const struct renames *renames, struct names strategies, struct error *error);

void renames_free(struct renames *renames);
