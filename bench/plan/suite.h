/* What a suite offers, as tables. Parsing, `list`, the schema, the reference pages, the runner and
 * the tests all iterate them. Every table ends with a row whose name is null. */
#pragma once

#include "plan/look.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { SUITE_MAX_PARAMS = 32, SUITE_MAX_PHASES = 16, SUITE_MAX_SERIES = 2 };

/* 100% as a PARAM_SHARE holds it. */
enum { SHARE_WHOLE = 1000000 };

enum param_kind {
    PARAM_COUNT,   /* a whole number; `words`, if any, name the values from 0 up: "all" */
    PARAM_BYTES,   /* a size */
    PARAM_TIME,    /* held in nanoseconds */
    PARAM_SHARE,   /* held in millionths */
    PARAM_WORD,    /* one of `words`, held as its index */
    PARAM_SIZES,   /* one list of sizes, each from `min` to `max`; replaces `count` and `size` */
    PARAM_REPLAY,  /* one list that replaces them too: n > 0 allocates n bytes, at most `max`, and
                      -k frees the k-th allocation, which must be alive */
    PARAM_STREAMS, /* one list beside a replay: a stream's number for each of its allocations */
};

struct plugged;
struct value;

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): rows are written in reading order */
struct param {
    const char *name;
    enum param_kind kind;
    const char *fallback; /* the default, as a user would write it; null if it has none */
    const char *help;
    int64_t min, max;
    const char *const *words; /* ends with null */
    int64_t smoke;      /* --smoke lowers the value, or each size in a list, to this; 0: never */
    bool counts_pieces; /* some strategies make a call for each, so a pilot run lowers it */
    const char *label; /* in words, for an axis; that of a count reads after its number: "pieces" */

    /* Names of other parameters, or null. This one has an effect only if the first is given and the
     * second is not. */
    const char *needs, *yields_to;

    /* Whether the case's kernel has a use for it. May be null. A config may give it either way. */
    bool (*serves_kernel)(const struct value *values);

    bool takes_kernels;           /* plug-ins' kernels are added to its words */
    const struct value *meanings; /* then one for each word, with `plugged` and `base` */
    bool is_free;                 /* made by free_params.h: its words keep their letter case */
};

/* A parameter's value in one case. `list` is null unless the config gives that list. */
struct value {
    int64_t number;
    const int64_t *list;
    size_t length;
    bool given; /* by the config or by --set, and not by default */
    const struct plugged *plugged,
        *base; /* the plug-in's kernel that it names, and its older build */
};

struct trial;
struct workload;

/* How a program adopts an allocator. */
struct adoption {
    const char *text; /* in the user's terms, with no full stop; null if there is no ready way */
};

/* What a verdict may make of a strategy that wins. */
enum role {
    ROLE_TECHNIQUE,   /* something to write into one's own code */
    ROLE_ALLOCATOR,   /* a ready-made allocator, for any order of calls */
    ROLE_LOWER_BOUND, /* only there to be measured against, and never to be recommended */
};

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): rows are written in reading order */
struct strategy {
    const char *name;
    const char *help;
    bool (*run)(struct trial *t);
    bool opt_in; /* runs only where a config names it */
    struct look look;
    struct adoption change;
    const char *call; /* what it is in gpucopy, for a verdict to name; or null */

    enum role role;

    /* The plug-in of gpubench's own that brings it, or null. Until that is loaded, the row only
     * lets configs name it, and is skipped. */
    const char *needs_plugin;

    /* For those that a plug-in brings. */
    const char *plugin; /* the same pointer in all of one plug-in */
    const struct plugged *plugged;
    const struct strategy *base; /* its other build, a later row of the same table; or null */
    bool is_base;                /* it is such a row: both run wherever one does */
};

struct phase {
    const char *name;
    const char *help;
    bool on_device; /* timed with CUDA events, not the host's clock */
    enum hue hue;
    const char *rate; /* the counter that holds its GB/s, if one does */

    /* For a phase of kernels alone: the one that puts their input on the device. */
    const char *input_phase;
};

/* A time that this suite takes beyond the clocks and its phases. A benchmark can be ranked by it.
 */
struct extra_series {
    const char *name;
    const char *help;
    const char *(*absent)(
        const struct value *values); /* why a case lacks it, or null; may be null */
};

struct counter {
    const char *name;
    const char *help;
};

/* A case's sizes in bytes. They stop at SIZE_MAX. */
struct footprint {
    size_t payload;      /* what one iteration moves or allocates: the base of its GB/s */
    size_t device, host; /* the memory that it needs */
};

struct suite {
    const char *name;
    const char *help;
    const struct param *params; /* a case's values are in this order */
    const struct strategy *strategies;
    const struct phase *phases;
    const struct counter *counters;
    const struct extra_series *series; /* may be null */

    /* Why these values make no case, or null. A sweep leaves such cases out. May itself be null. */
    const char *(*excluded)(const struct value *values);
    struct footprint (*footprint)(const struct value *values);

    const struct workload *workload; /* how to make the inputs and check the outputs */
    const char *caveat;              /* for its reference page; may be null */
    bool free_params;                /* each benchmark has the parameters that it names */
    bool moves_nothing;              /* so that its payload gives no GB/s */
};
