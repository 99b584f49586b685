/* Getting what a plan needs. */
#pragma once

#include "call.h"

/* Gets it all. Whatever cannot be had becomes one of the call's facts, and the call gets a new
 * plan. */
cudaError_t gcp_acquire(struct call *call);
