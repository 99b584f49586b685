/* Learns what a plug-in offers without running any of its code in this process. Loading it may
 * crash, hang or change the working folder, and may start threads or CUDA, which no fork survives.
 */
#pragma once

#include "plugin/library.h"

/* Gives the library its rows, without their functions. `*crashed` tells a file that ended or held
 * up the process that loaded it from one that was refused. */
bool survey_library(struct library *library, double limit_us, bool *crashed, struct error *error);
