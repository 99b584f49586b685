/* The GPU under test. Its settings are only ever read. */
#pragma once

#include "base/error.h"

#include <cuda_runtime_api.h>

struct device {
    int index;
    char name[256];
    char bus_id[32];
    int major, minor;
    size_t memory_bytes, l2_bytes, max_pitch;
    bool has_pools, can_register;
    bool has_managed, concurrent_managed, reaches_pageable;
    bool shares_page_tables; /* it reaches pageable memory by ATS, and not by HMM */
    bool integrated;         /* its memory is the host's, as on Tegra */
    bool emulated;

    bool managed_allowed; /* the user's choice, which unified.h enforces */
    bool lost;            /* an error has ended the context: no call can succeed any more */
    cudaError_t loss;     /* that error */
    cudaStream_t stream;  /* where the measured work goes */
};

/* Finds the device without starting a context. The error tells no driver, an old driver and no
 * device apart. */
bool device_find(struct device *device, int index, struct error *error);

/* Starts the context, with every kernel loaded. */
bool device_open(struct device *device, struct error *error);
void device_close(struct device *device);

/* After a failed call: waits for what is queued, clears the error, and sets `lost` if it stays. */
void device_recover(struct device *device);

/* For clean-up that must go on after a failure. */
static inline cudaError_t first_error(cudaError_t earlier, cudaError_t later)
{
    return earlier != cudaSuccess ? earlier : later;
}
