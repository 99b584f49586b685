/* The strategies that call cudaMemcpyBatchAsync. */
#pragma once

#include "measure/trial.h"

bool batch_plain(struct trial *t);
bool batch_merged(struct trial *t);
bool batch_overlapping(struct trial *t);
