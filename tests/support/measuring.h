/* Measures cases on the emulated device, as a run would. */
#pragma once

#include "measure/rounds.h"
#include "suites/suites.h"

struct rig {
    struct device device;
    struct plan plan;
    struct result_case c;
    bool in_full; /* or else, as in a smoke run, one sample of each kind */
    bool sound;   /* what rounds_measure returned */
};

/* Plans one benchmark of one round, whose other members are given as JSON text:
 * "\"params\": {\"count\": 3}". Single quotes may stand for double ones. The device is opened with
 * the emulator's current settings. */
PRINTF_LIKE(3) void rig_open(struct rig *rig, const struct suite *suite, const char *format, ...);

/* The same, with the members of "measure" given too. */
void rig_open_measuring(struct rig *rig, const struct suite *suite, const char *measure,
                        const char *members);

/* Replaces `rig->c`. */
void rig_measure(struct rig *rig, size_t case_index);

/* Asserts that no CUDA object is left, and resets the emulator. */
void rig_close(struct rig *rig);

/* Asserts that the last case has the row, with this status and a reason that contains the text. */
const struct row *rig_expect(const struct rig *rig, const char *name, enum row_status status,
                             const char *reason);

/* A copy of the suite whose only strategy is `run`, named "own". Valid until the next call. */
const struct suite *suite_with(const struct suite *suite, bool (*run)(struct trial *));

/* Calls the suite's strategy of that name. */
bool run_strategy(struct trial *t, const struct suite *suite, const char *name);
