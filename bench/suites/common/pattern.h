/* Seeded bytes spread over any number of buffers, all on the host or all on the device, written and
 * checked where they lie. It shares no code with the strategies that it checks. */
#pragma once

#include "kernels/spans.h"
#include "measure/trial.h"

/* Starts zeroed but for `on_device` and `threads`. */
struct pattern {
    bool on_device;
    int threads;
    struct span *spans;
    size_t count, bytes;
    void *device_table; /* made at the first task, unless the caller has room for it here */
    bool uploaded;
};

/* What the table of spans takes, for footprints. */
size_t pattern_table_bytes(size_t buffers, size_t bytes);

/* Forgets every buffer. After a task, only buffers of the same sizes may be added again. */
void pattern_clear(struct pattern *pattern);
void pattern_add(struct pattern *pattern, void *address, uint64_t position, size_t bytes);

/* Does the task and waits for it. `*wrong` is the least wrong position, or SPAN_INTACT. */
bool pattern_apply(struct trial *t, struct pattern *pattern, enum span_task task, uint64_t seed,
                   uint64_t *wrong);

/* Takes a `struct pattern`, in the form that trial_defer wants. */
cudaError_t pattern_release(void *resource);
