/* Every suite, ending with null. */
#pragma once

#include "plan/suite.h"

extern const struct suite *const suites[];
