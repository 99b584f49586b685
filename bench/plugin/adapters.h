/* A plug-in's functions as a strategy of each suite. They find them in trial_strategy. */
#pragma once

#include "measure/trial.h"

bool adapter_copy(struct trial *t);
bool adapter_alloc(struct trial *t);
