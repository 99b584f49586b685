/* Recording the program's calls to the runtime and the driver. */
#pragma once

#include "recorder/cupti.h"

cupti_listener calls_listen;

/* Asks CUPTI for the callbacks, once it is open. */
void calls_start(void);
