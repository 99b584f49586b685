#include "suites/common/l2.h"

#include "kernels/basics.h"
#include "suites/common/own.h"

bool l2_open(struct trial *t, struct l2_flusher *flusher)
{
    /* Twice its size, as the cache does not evict strictly the oldest line. */
    flusher->bytes = 2 * trial_device(t)->l2_bytes;
    if (!own_memory(t, MEMORY_DEVICE, &flusher->zeros, flusher->bytes))
        return false;
    CHECK(cudaMemsetAsync(flusher->zeros, 0, flusher->bytes, trial_stream(t)));
    CHECK(cudaStreamSynchronize(trial_stream(t)));
    return true;
}

bool l2_flush(struct trial *t, const struct l2_flusher *flusher)
{
    CHECK(launch_read(flusher->zeros, flusher->bytes, trial_stream(t)));
    return true;
}

bool l2_start_phase(struct trial *t, const struct l2_flusher *flusher, size_t phase)
{
    if (trial_uses_events(t)) {
        trial_phase(t, PHASE_OFF_CLOCK);
        if (!l2_flush(t, flusher))
            return false;
    }
    trial_phase(t, phase);
    return true;
}
