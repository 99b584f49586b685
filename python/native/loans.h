/* Keeping arrays alive until their copy has ended. A caching allocator would otherwise hand their
 * memory out again while it is being read or written.
 *
 * Each call ends the loans that are over, and a thread does so when no call comes. */
#pragma once

#include "memory.h"

#include <Python.h>
#include <cuda_runtime_api.h>
#include <stdbool.h>

struct loan;

/* Unless the thread's capture mode is relaxed, asking about an event spoils a capture, even another
 * thread's. So does the cudaFree of an array that is let go. */
struct relaxation {
    cudaError_t error;
    enum cudaStreamCaptureMode before;
};

struct relaxation loans_relax(void);
void loans_restore(struct relaxation relaxation);

/* ---- With the GIL ---- */

/* Whether this process has made any, and whether its parent had: a forked child has neither the
 * threads nor the CUDA context behind those. */
bool loans_began(void);
bool loans_inherited(void);

/* Takes a reference to `held`. Null, with an exception, if memory ran out or loans are inherited.
 */
struct loan *loan_new(PyObject *held);

/* Drops the references of the loans that have ended. */
void loans_release(void);

/* ---- Without it. Each loan goes to one of the first three, and is theirs even if they fail. ----
 */

void loan_end(struct loan *loan);
cudaError_t loan_until_done(struct loan *loan, int device, cudaStream_t stream);
cudaError_t loan_to_graph(struct loan *loan, int device, cudaStream_t capturing);

/* Notes pinned bytes that the loan's copies use, before it goes to one of those. */
cudaError_t loan_add_pinned(struct loan *loan, struct memory_range range);

/* Whether a copy that may still be running uses any of the bytes. */
bool loans_use(struct memory_range range);

/* Ends the oldest loans if their copies have. */
void loans_poll(void);

/* Waits for every loan but those of graphs. Returns the first error of any since the last wait. */
cudaError_t loans_wait(void);

/* Ends the thread for good, which must not ask for the GIL while Python shuts down. */
void loans_stop(void);
