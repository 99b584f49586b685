/* The machine and the software, as a result's environment gives them: no user, path or host name.
 */
#pragma once

#include "measure/device.h"

#include <cJSON.h>

/* The date is the time of this call. */
cJSON *environment_describe(const struct device *device);
