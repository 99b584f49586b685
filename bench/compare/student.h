/* Student's t distribution. */
#pragma once

#include <stddef.h>

/* What |t| exceeds with that chance, which is from 1e-12 to 1. `freedom` is at least 1. */
double student_limit(double chance, size_t freedom);
