/* The word in pinned memory that a kernel sets when it meets an index out of range. The handle and
 * its graphs share it, since either may outlive the other. */
#pragma once

#include "call.h"

/* These go before and after the launches that are given the word, whether or not those succeed, and
 * keep it alive for as long as they can run. */
cudaError_t gcp_alarm_arm(struct call *call, unsigned **word);
cudaError_t gcp_alarm_guard(struct call *call);

/* Null is allowed. */
cudaError_t gcp_alarm_release(struct alarm *alarm);
