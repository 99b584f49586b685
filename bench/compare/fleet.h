/* Many results of one GPU model: which machines stand apart from the rest. A machine is a host
 * label and a device number; results without that label, emulated ones and smoke runs are left out.
 */
#pragma once

#include "result/result.h"

enum { FLEET_LEAST_MACHINES = 3 };

struct machine {
    char *name; /* "node17, device 2" */
    size_t runs;
    size_t rows; /* measured here, and on enough others to compare */
    size_t slower, faster, failed;
    double typical; /* the median, over those rows, of its time over the fleet's median */
    double extreme; /* the same for the odd row that is furthest out; 1 if none is odd */
    char *extreme_row;
    bool apart;
};

struct fleet {
    struct machine *machines; /* those that stand apart first; none if there are too few */
    size_t count;
};

/* A row is odd on a machine if it is 15% off the fleet's median, and four times the fleet's own
 * robust standard deviation. A machine stands apart if two of its rows and one in twenty are odd in
 * one direction, or if a row fails on it that most machines can run. */
struct fleet fleet_of(const struct result *const *results, size_t count);

void fleet_free(struct fleet *fleet);
