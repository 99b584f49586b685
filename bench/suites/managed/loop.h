/* The loop that every managed strategy runs. They differ only in the functions below. */
#pragma once

#include "suites/managed/job.h"

struct scheme {
    enum residence residence;

    /* At set-up: gives a region its two addresses. */
    bool (*place)(struct trial *t, struct region *region);

    /* Each may be null. `finish_set_up` comes after every region is placed. */
    bool (*finish_set_up)(struct trial *t);
    bool (*upload)(struct trial *t);
    bool (*download)(struct trial *t);

    /* Or null. Replaces upload, kernel and download, where they overlap and have no phases. */
    bool (*round_trip)(struct trial *t, const void *state);
    const void *state;
};

bool managed_loop(struct trial *t, const struct scheme *scheme);
