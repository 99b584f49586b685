/* A copy through a bounded ring of pinned memory, with the host's threads and the link at work at
 * the same time.
 *
 * The job is cut into tasks of one slot each. Workers claim tasks in order and pack or unpack them.
 * One thread makes every CUDA call, and sends all neighbouring slots that are ready as one
 * transfer: tasks can then be small, so that the link starts early, while transfers are large and
 * few. */
#pragma once

#include "suites/copy/staging.h"

#define RING_MOST_BYTES (32 * MIB)

struct ring;

/* Null on failure. The trial releases it. */
struct ring *ring_open(struct trial *t);

/* One use. An upload's last transfers are still queued when it returns. */
bool ring_run(struct trial *t, struct ring *ring);
