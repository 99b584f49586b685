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
    struct mover mover;   /* opened by the first use whose device side is scattered */
    size_t transfers;

    /* Worked out anew in each use. */
    size_t *offsets;
    char *packed; /* where the device's pieces start if they lie end to end, or else null */
    size_t copies;
};

/* Over `bytes` of pinned memory at `host`, for uses of up to `transfers` transfers. */
void staging_open(struct trial *t, struct staging *staging, char *host, size_t bytes,
                  size_t transfers);

/* Starts a use, by reading the job's list. */
bool staging_start(struct trial *t, struct staging *staging);

/* Each moves a stretch of the job, in the job's direction, that does not pass the ring's end.
 * This one, between the host's pieces and the staging buffer, is safe in several threads at once.
 */
void staging_exchange(const struct staging *staging, size_t offset, size_t bytes);

/* This one, between the staging buffer and the device, is queued on the trial's stream. */
bool staging_transfer(struct trial *t, struct staging *staging, size_t offset, size_t bytes);
