/* Watches the GPU's clocks, PCIe link and other users through NVML, where that library is
 * present. */
#pragma once

#include "measure/device.h"

#include <cJSON.h>

struct monitor;

/* Null if NVML cannot see the device. The other functions take that too, and do nothing. */
struct monitor *monitor_open(const struct device *device);
void monitor_close(struct monitor *monitor);

/* Goes on from what another monitor added to this environment, which may be null. */
void monitor_resume(struct monitor *monitor, const cJSON *environment);

/* Call it just after work, while the clocks are still those of a busy GPU. */
void monitor_sample(struct monitor *monitor);

/* Adds what all samples so far have shown to a result's environment. */
void monitor_describe(const struct monitor *monitor, cJSON *environment);
