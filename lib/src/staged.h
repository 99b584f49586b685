/* A copy through the ring, with the host's threads and the link at work at the same time.
 *
 * The call's bytes, laid end to end, are cut into tasks, which workers pack or unpack. The calling
 * thread makes every CUDA call, and sends all neighbouring tasks that are ready as one transfer:
 * tasks can then be small, so that the link starts early, while transfers are large and few. */
#pragma once

#include "sequence.h"

/* An upload's sources may be read at once. */
cudaError_t gcp_staged_copy(struct sequence *sequence);
