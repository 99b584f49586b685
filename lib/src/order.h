/* Keeping the host's reads and writes, the driver's among them, behind the earlier work of the
 * call's stream. */
#pragma once

#include "addresses.h"

/* Whether that work is known to have ended. Does not wait. */
cudaError_t gcp_stream_is_idle(const struct call *call, bool *idle);

/* Waits for it, so that the calling thread can copy from host to host. */
cudaError_t gcp_begin_host_copy(struct call *call);

/* Before the driver is given a pinned source. Does not wait. */
cudaError_t gcp_order_driver_reads(struct call *call);

/* Before a list's first copy: if the host is going to read its sources and any of them is pinned,
 * waits for the stream, whose work may still write that. `first` is the `from` of the first of
 * `count` pieces or boxes. */
cudaError_t gcp_await_pinned_sources(struct call *call, const void *const *first, size_t count,
                                     size_t stride_bytes);
