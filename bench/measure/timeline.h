/* CUDA events along one iteration: one at each end, and one wherever a phase on the device starts
 * or ends. The events are kept for the next iteration, so that making them is not timed again. */
#pragma once

#include "measure/trial.h"

struct timeline {
    struct mark *marks;
    size_t used, made;
};

cudaError_t timeline_start(struct timeline *timeline, cudaStream_t stream);

/* From here on, the stream's time belongs to `phase`. */
cudaError_t timeline_mark(struct timeline *timeline, size_t phase, cudaStream_t stream);

/* Once the stream has passed every mark: the total without PHASE_OFF_CLOCK, and each phase's sum,
 * NaN for those that did not occur. */
cudaError_t timeline_read(const struct timeline *timeline, double *total_us,
                          double phase_us[SUITE_MAX_PHASES]);

/* Takes a timeline, in the form that trial_defer wants. */
cudaError_t timeline_release(void *resource);
