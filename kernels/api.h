/* What the launchers' headers share: they are C, and are read by C++ too.
 * A launcher queues its kernel on the stream and returns the launch's own error. */
#pragma once

#include <cuda_runtime_api.h>
#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
#define LAUNCHER extern "C" cudaError_t
#else
#define LAUNCHER cudaError_t
#endif
