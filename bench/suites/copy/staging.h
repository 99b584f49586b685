/* A pinned buffer between the host's pieces and the device's. It holds them end to end, and if it
 * is smaller than the job it is a ring: byte n of the job lies at n modulo its size. */
#pragma once

#include "suites/copy/job.h"
#include "suites/copy/mover.h"

struct staging {
    const struct copy_job *job;
    char *host, *mapped; /* the same memory, for the host and for a kernel */
    size_t bytes;
    bool bypass_cache;    /* fill and empty it with streaming stores */
    bool evict_when_read; /* so that the link need not fetch the lines back to overwrite them */
    struct mover mover;   /* only where the device's side is scattered */
    size_t copies;        /* issued in this use */
};

/* Over `bytes` of pinned memory at `host`, for uses of up to `transfers` transfers. */
bool staging_open(struct trial *t, struct staging *staging, char *host, size_t bytes,
                  size_t transfers);
void staging_start(struct staging *staging);

/* Each moves a stretch of the job, in the job's direction, that does not pass the ring's end.
 * This one, between the host's pieces and the staging buffer, is safe in several threads at once.
 */
void staging_exchange(const struct staging *staging, size_t offset, size_t bytes);

/* This one, between the staging buffer and the device, is queued on the trial's stream. */
bool staging_transfer(struct trial *t, struct staging *staging, size_t offset, size_t bytes);
