/* A few streams that work side by side within an iteration. */
#pragma once

#include "measure/trial.h"

enum { FAN_STREAMS = 4 };

struct fan {
    cudaStream_t streams[FAN_STREAMS];
    cudaEvent_t event;
};

bool fan_open(struct trial *t, struct fan *fan);

/* Makes the fan's streams wait for the trial's, and the other way round. */
bool fan_out(struct trial *t, const struct fan *fan);
bool fan_in(struct trial *t, const struct fan *fan);
