#include "device_buffer.h"

/* A failure would replace the program's pending error, so while there is one it does not try. */
static cudaError_t allocate(struct device_buffer *buffer, size_t bytes)
{
    if (buffer->refused || cudaPeekAtLastError() != cudaSuccess)
        return cudaSuccess;
    TRY(ensure_event(&buffer->released));
    TRY(ensure_event(&buffer->filled));
    for (size_t i = 0; i < MOST_SLICES; i++)
        TRY(ensure_event(&buffer->emptied[i]));

    void *memory;
    const cudaError_t status = cudaMalloc(&memory, bytes);
    buffer->memory = status ? NULL : memory;
    buffer->refused = status == cudaErrorMemoryAllocation;
    if (buffer->refused)
        cudaGetLastError();
    return buffer->refused ? cudaSuccess : status;
}

cudaError_t gcp_buffer_claim(struct device_buffer *buffer, size_t bytes, cudaStream_t stream,
                             bool *claimed)
{
    *claimed = false;
    if (!buffer->memory)
        TRY(allocate(buffer, bytes));
    if (!buffer->memory)
        return cudaSuccess;

    unsigned long long id;
    TRY(cudaStreamGetId(stream, &id));
    const cudaError_t status =
        id == buffer->stream ? cudaSuccess : cudaEventQuery(buffer->released);
    if (status)
        return status == cudaErrorNotReady ? cudaSuccess : status;
    buffer->stream = id;
    *claimed = true;
    return cudaSuccess;
}

cudaError_t gcp_buffer_release(struct device_buffer *buffer, cudaStream_t stream)
{
    const cudaError_t status = cudaEventRecord(buffer->released, stream);
    if (status)
        cudaStreamSynchronize(stream);
    return status;
}

cudaError_t gcp_buffer_free(struct device_buffer *buffer)
{
    cudaError_t status = cudaSuccess;
    if (buffer->memory) {
        status = cudaEventSynchronize(buffer->released);
        status = first_error(status, cudaFree(buffer->memory));
    }
    status = first_error(status, destroy_event(buffer->released));
    status = first_error(status, destroy_event(buffer->filled));
    for (size_t i = 0; i < MOST_SLICES; i++)
        status = first_error(status, destroy_event(buffer->emptied[i]));
    return status;
}
