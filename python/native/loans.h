/* Keeping arrays alive until their copy has ended. A caching allocator would otherwise hand their
 * memory out again while it is being read or written.
 *
 * Each call ends the loans that are over, and a thread does so when no call comes. */
#pragma once

#include <Python.h>
#include <cuda_runtime_api.h>

struct loan;

/* ---- With the GIL ---- */

/* Takes a reference to `held`. Null, with an exception, if there is no memory. */
struct loan *loan_new(PyObject *held);

/* Drops the references of the loans that have ended. */
void loans_release(void);

/* ---- Without it. Each loan goes to one of the first three, and is theirs even if they fail. ----
 */

void loan_end(struct loan *loan);
cudaError_t loan_until_done(struct loan *loan, int device, cudaStream_t stream);
cudaError_t loan_to_graph(struct loan *loan, cudaStream_t capturing);

/* Ends the oldest loans if their copies have. */
void loans_poll(void);

/* Waits for every loan but those of graphs. Returns the first error of any since the last wait. */
cudaError_t loans_wait(void);

/* Ends the thread for good, which must not ask for the GIL while Python shuts down. */
void loans_stop(void);
