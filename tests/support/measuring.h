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

/* Replaces `rig->c`. */
void rig_measure(struct rig *rig, size_t case_index);

/* Asserts that no CUDA object is left, and resets the emulator. */
void rig_close(struct rig *rig);

/* Asserts that the last case has the row, with this status and a reason that contains the text. */
const struct row *rig_expect(const struct rig *rig, const char *name, enum row_status status,
                             const char *reason);
