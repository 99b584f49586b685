/* A hold keeps arrays alive until their copy has ended. A caching allocator would otherwise hand
 * their memory out again while it is being read or written.
 *
 * Each call ends the holds that are over, and a thread does so when no call comes. */
#pragma once

#include "memory.h"

#include <Python.h>
#include <cuda_runtime_api.h>
#include <stdbool.h>

struct hold;

/* Unless the thread's capture mode is relaxed, asking about an event spoils a capture, even another
 * thread's. So does the cudaFree of an array that is let go. */
struct relaxation {
    cudaError_t error;
    enum cudaStreamCaptureMode before;
};

struct relaxation holds_relax(void);
void holds_restore(struct relaxation relaxation);

/* ---- With the GIL ---- */

/* Whether this process has made any, and whether its parent had: a forked child has neither the
 * threads nor the CUDA context behind those. */
bool holds_began(void);
bool holds_inherited(void);

/* Takes a reference to `held`. Null, with an exception, if memory ran out or holds are inherited.
 */
struct hold *hold_new(PyObject *held);

/* Drops the references of the holds that have ended. */
void holds_release(void);

/* ---- Without it. Each hold goes to one of the first three, and is theirs even if they fail. ----
 */

void hold_end(struct hold *hold);
cudaError_t hold_until_done(struct hold *hold, int device, cudaStream_t stream);
cudaError_t hold_to_graph(struct hold *hold, int device, cudaStream_t capturing);

/* Notes pinned bytes that the hold's copies use, before it goes to one of those. */
cudaError_t hold_add_pinned(struct hold *hold, struct memory_range range);

/* Whether a copy that may still be running uses any of the bytes. */
bool holds_use(struct memory_range range);

/* Ends the oldest holds if their copies have. */
void holds_poll(void);

/* Waits for every hold but those of graphs. Returns the first error of any since the last wait. */
cudaError_t holds_wait(void);

/* Ends the thread for good, which must not ask for the GIL while Python shuts down. */
void holds_stop(void);
