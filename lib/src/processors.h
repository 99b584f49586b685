/* How many of this process's threads can run at once. */
#pragma once

#include <stddef.h>

/* Given its affinity and its control groups' CPU quota. `root` is "", but for tests. */
size_t gcp_usable_processors(const char *root);
