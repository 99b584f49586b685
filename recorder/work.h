/* Recording what the GPU did: CUPTI's records of copies, fills and kernels. */
#pragma once

#include <stdbool.h>

/* Asks CUPTI for them, once it is open. If it refuses, that is logged as a problem. */
void work_start(void);

/* Comes before each copy or launch. A copy's record costs about a microsecond, which is a fifth of
 * a small copy's time, and adds little to the record of the call. So in a long run of small copies
 * only the first ones get records. */
void work_expect(bool small_copy);
