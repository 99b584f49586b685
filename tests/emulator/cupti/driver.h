/* What the emulated runtime tells the emulated CUPTI, as a driver tells the real one. */
#pragma once

#include <cupti.h>

extern "C" {

/* Loads CUDA_INJECTION64_PATH and makes the context, the first time. */
void emulated_driver_start();

void emulated_cupti_callback(CUpti_CallbackDomain domain, CUpti_CallbackId id,
                             CUpti_CallbackData *data);

/* The id that CUPTI gives a stream. */
uint32_t emulated_cupti_stream(cudaStream_t stream);

/* Gives work its start and end, after the stream's earlier work. The times are made up: the
 * emulated device does its work only when the host waits. */
void emulated_cupti_schedule(cudaStream_t stream, uint64_t duration_ns, uint64_t *start,
                             uint64_t *end);

/* Holds the record until its buffer is full or is flushed. */
void emulated_cupti_record(const void *record, size_t bytes);
}
