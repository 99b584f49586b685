/* The bounds that the suites' parameters share. No product of them that a suite forms can wrap
 * unnoticed, and a case beyond the machine's memory is skipped. */
#pragma once

#include <stdint.h>

#define LIMIT_PIECES INT64_C(10000000)
#define LIMIT_BYTES (INT64_C(1) << 40)
#define LIMIT_EXTENT (INT64_C(1) << 40)
#define LIMIT_REPEATS INT64_C(1000000)
#define LIMIT_THREADS INT64_C(1024)
