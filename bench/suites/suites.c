#include "suites/suites.h"

const struct suite *const suites[] = {NULL};
