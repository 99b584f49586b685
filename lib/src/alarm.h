/* The words in pinned memory that a kernel sets when an index is out of range or repeated. The
 * handle and its graphs share them, since either may outlive the other. */
#pragma once

#include "call.h"

/* These go before and after the launches that are given the words, whether or not those succeed,
 * and keep them alive for as long as they can run. */
cudaError_t gcp_alarm_arm(struct call *call, unsigned **out_of_range, unsigned **repeated);
cudaError_t gcp_alarm_guard(struct call *call);

/* Null is allowed. */
cudaError_t gcp_alarm_release(struct alarm *alarm);
