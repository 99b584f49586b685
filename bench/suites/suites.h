/* Every suite, ending with null. */
#pragma once

#include "plan/suite.h"

extern const struct suite *const suites[];

extern const struct suite alloc_suite, copy_suite, layout_suite, managed_suite, custom_suite;
