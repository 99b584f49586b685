/* The loop that every managed strategy runs. They differ only in the functions below. */
#pragma once

#include "suites/managed/job.h"

struct scheme {
    enum residence residence;

    /* At set-up: gives a region its two addresses. */
    bool (*place)(struct trial *t, struct region *region);

    /* Each may be null. `finish_set_up` comes after every region is placed. */
    bool (*finish_set_up)(struct trial *t);
    bool (*before_write)(struct trial *t); /* timed with the host's writes */
    bool (*upload)(struct trial *t);
    bool (*download)(struct trial *t);

    /* Or null. Upload, kernel and download then overlap on these streams, and have no phases. */
    const struct fan *fan;
};

bool managed_loop(struct trial *t, const struct scheme *scheme);
