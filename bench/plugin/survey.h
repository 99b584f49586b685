/* Learns what a plug-in offers without running any of its code in this process. Loading it may
 * crash, hang or change the working folder, and may start threads or CUDA, which no fork survives.
 */
#pragma once

#include "plugin/plugins.h"

/* Gives the library its rows, without their functions. `*crashed` is set if loading the file
 * crashed or hung, and not if it was merely rejected. */
bool survey_library(struct library *library, double limit_us, bool *crashed, struct error *error);

/* Gives the memory that each case of the plan needs, which a kernel's `shape` has a say in. */
bool survey_footprints(const struct plugins *plugins, const struct plan *plan, double limit_us,
                       struct footprint *footprints, struct error *error);
