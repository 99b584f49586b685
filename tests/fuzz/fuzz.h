/* What every libFuzzer target includes. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

/* The path of a file in memory that holds these bytes until the next call. */
const char *fuzz_file(const void *bytes, size_t length);

/* Ends the run as a finding unless the promise holds. */
void fuzz_require(bool holds, const char *cause);
