/* The steps of a copy. Each piece is checked before it is copied, unless the call has been. */
#pragma once

#include "check.h"

/* shape.c: measures the list, and goes on to the next step. PCIe idles meanwhile, so of a long list
 * of pieces it reads only a sample. */
cudaError_t gcp_plan_list(struct call *call, const struct list *list, enum form form);

/* resources.c: plans the call, and gets all that the plan needs. Whatever cannot be had becomes one
 * of the call's facts, and the call gets a new plan. The handle frees it all. */
cudaError_t gcp_plan_and_acquire(struct call *call);
cudaError_t gcp_direction_free(struct direction *direction);

/* copy.c: follows the plan, on one of the paths below or on the host. */
cudaError_t gcp_copy_list(struct call *call, const struct list *list);

cudaError_t gcp_direct_copy(struct call *call, const struct list *list, size_t first, size_t end);
cudaError_t gcp_staged_copy(struct call *call, const struct list *list);
cudaError_t gcp_two_hops_copy(struct call *call, const struct list *list);

/* index_errors.c: the first two stand before and after a call's kernels, and keep the words alive
 * for those. The third is for the handle, and allows null. */
cudaError_t gcp_index_errors_open(struct call *call);
cudaError_t gcp_index_errors_guard(struct call *call);
cudaError_t gcp_index_errors_release(struct index_errors *errors);

/* ---- order.c: keeps the host and the driver behind the earlier work of the call's stream ---- */

/* Whether that work is known to have ended. Does not wait. */
cudaError_t gcp_stream_is_idle(const struct call *call, bool *idle);

/* Before the driver is given a pinned source. Does not wait. */
cudaError_t gcp_order_driver_reads(struct call *call);

/* Before the first copy of a list. Waits for that work if the copy is within the host, or if the
 * host is going to read its sources and any of them is pinned. */
cudaError_t gcp_order_host_access(struct call *call, const struct list *list);
