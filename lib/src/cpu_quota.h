/* How many CPUs the process's control groups let it keep busy. */
#pragma once

#include <stddef.h>

/* Rounded up; SIZE_MAX if they set no limit. `root` is "", but for tests. */
size_t gcp_cpu_quota(const char *root);
