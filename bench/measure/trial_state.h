/* The harness's side of a trial. Suites do not include this. */
#pragma once

#include "measure/audit.h"
#include "measure/cpu_time.h"
#include "measure/timeline.h"
#include "measure/workload.h"

#include <stdatomic.h>

enum { TRIAL_MAX_SAMPLES = 56, TRIAL_MAX_COUNTERS = 8 };

/* The clocks, then the suite's phases. */
enum metric {
    METRIC_TIME,
    METRIC_EVENT,
    METRIC_SUBMIT,
    METRIC_FIRST,
    METRIC_SETUP,
    METRIC_TEARDOWN,
    METRIC_STALL,
    METRIC_CPU,
    METRIC_PHASES,
    METRIC_COUNT = METRIC_PHASES + SUITE_MAX_PHASES,
};

enum trial_kind {
    TRIAL_TIMED,
    TRIAL_BRIEF,   /* only the first and ranked iterations, so two builds alternate often */
    TRIAL_CEILING, /* timed, and not checked */
    TRIAL_CENSUS,  /* two checked iterations, whose times are not kept */
    TRIAL_PILOT,   /* a single iteration */
};

/* A trial's iterations come in this order. The first and the last are checked, and some between
 * them are audited. */
enum stage {
    STAGE_SETUP,
    STAGE_FIRST,
    STAGE_WATCHED, /* untimed, and with no concurrent kernels to hide stray work */
    STAGE_EVENTS,
    STAGE_WARM,
    STAGE_LAST,
    STAGE_TEARDOWN,
};

/* What the trials of one case share. */
struct arena {
    struct device *device;
    const struct suite *suite;
    const struct value *values;
    void *job;
    cudaStream_t stream;
    int priority;
    struct neighbour *neighbour; /* or null, and so may the next be */
    struct duplex *duplex;
    size_t device_bytes; /* the most that a trial may take */
    uint64_t input_seed, trials;
    bool ranks_by_events;
    bool hurried; /* a smoke run: one sample of each kind */
    struct timeline timeline;
    struct trial *owner; /* of what `prepare` took */
};

struct samples {
    double us[TRIAL_MAX_SAMPLES];
    size_t count;
};

struct deferred {
    cudaError_t (*release)(void *);
    void *resource;
};

struct trial {
    struct arena *arena;
    const struct strategy *strategy;
    enum trial_kind kind;
    _Atomic enum row_status status;
    struct error reason;
    struct deferred *deferred;
    size_t deferred_count;
    size_t unified_room_bytes; /* what managed and system memory may still take */

    enum stage stage;
    struct audit audit;
    bool leaves_no_work, repeats;
    bool outlasted; /* the last iteration outlasted the concurrent kernels, and does not count */
    struct cpu_time cpu;
    double stage_began_us, use_began_us, last_use_us;
    size_t phase; /* of the current iteration, on the host's clock */
    double phase_began_us, phase_us[SUITE_MAX_PHASES];

    struct samples samples[METRIC_COUNT];
    double counters[TRIAL_MAX_COUNTERS];
    bool counted[TRIAL_MAX_COUNTERS];
};

/* Runs the deferred releases until `keep` are left. */
void trial_release(struct trial *t, size_t keep);

/* Runs a strategy from set-up to teardown. `t` then holds the outcome, and nothing to free. */
void trial_run(struct trial *t, struct arena *arena, enum trial_kind kind,
               const struct strategy *strategy);

/* The metric's median over the trial's samples, or NaN. */
double trial_median(const struct trial *t, size_t metric);
