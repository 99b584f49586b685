/* What to change in a program, from a run of its imported trace or of any config. */
#pragma once

#include "plan/traced.h"
#include "report/markup/page.h"
#include "result/result.h"

/* One benchmark's. */
struct advice_item {
    const char *site; /* or the benchmark's name */
    const char *benchmark;
    struct traced traced;
    struct estimate saving; /* over the whole trace; 0 if there is only a remark */
    enum tone tone;
    char *text;
};

struct advice {
    struct advice_item *items; /* the largest saving first */
    size_t count, change_count;
    struct estimate total;
    double length_us; /* without the profiler; 0 if it is not known */
};

/* It points into the result. */
struct advice advice_of(const struct result *result);
void advice_free(struct advice *advice);

/* Each writes nothing if there is nothing to say. */
void advice_write(struct page page, const char *heading, const struct advice *advice);
void advice_write_sites(struct page page, const struct advice *advice);
