/* The machine and the software, as a result's environment gives them: no user, path or host name.
 */
#pragma once

#include "measure/device.h"

#include <cJSON.h>

/* The environment variables that change what is measured. Null ends the list. */
extern const char *const environment_variables[];

/* Its value, or null if it is unset or empty. */
const char *environment_variable(const char *name);

/* The date is the time of this call. */
cJSON *environment_describe(const struct device *device);
