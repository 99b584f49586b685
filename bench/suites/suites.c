#include "suites/suites.h"

const struct suite *const suites[] = {&alloc_suite,   &copy_suite,   &layout_suite,
                                      &managed_suite, &custom_suite, NULL};
