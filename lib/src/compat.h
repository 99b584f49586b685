/* The calls that differ between CUDA 12.0 and 13, each in one form. The Python extension and
 * gpubench use them too. */
#pragma once

#include <cuda_runtime_api.h>
#include <stdbool.h>

/* A function of the driver, as CUDA 12.0 declares it. It may be null although the call succeeds. */
static inline cudaError_t compat_driver_function(const char *name, void **function)
{
#if CUDART_VERSION >= 13000
    return cudaGetDriverEntryPointByVersion(name, function, 12000, cudaEnableDefault, NULL);
#else
    return cudaGetDriverEntryPoint(name, function, cudaEnableDefault, NULL);
#endif
}

static inline cudaError_t compat_captured_graph(cudaStream_t stream, cudaGraph_t *graph)
{
    enum cudaStreamCaptureStatus capture;
#if CUDART_VERSION >= 13000
    return cudaStreamGetCaptureInfo(stream, &capture, NULL, graph, NULL, NULL, NULL);
#else
    return cudaStreamGetCaptureInfo(stream, &capture, NULL, graph, NULL, NULL);
#endif
}

/* Driver 580 has crashed in cudaMemcpyBatchAsync on 20,000 pinned pieces of about 3 KB, and lost
 * the context on 1,024 pageable ones of about 12 KiB, both of mixed sizes. These keep clear. */
enum { MOST_IN_A_BATCH = 1024, SHORT_COPY_BYTES = 24 << 10, MOST_MIXED_SHORT_BYTES = 2 << 20 };

struct batch {
    size_t count, short_bytes;
    bool mixed;
    void *to[MOST_IN_A_BATCH];
    const void *from[MOST_IN_A_BATCH];
    size_t bytes[MOST_IN_A_BATCH];
};

static inline void batch_clear(struct batch *batch)
{
    batch->count = batch->short_bytes = batch->mixed = 0;
}

/* Returns false, and adds nothing, if the batch must be sent first. */
static inline bool batch_add(struct batch *batch, void *to, const void *from, size_t bytes)
{
    batch->mixed |= batch->count && bytes != batch->bytes[0];
    if (batch->count == MOST_IN_A_BATCH ||
        (batch->mixed && batch->short_bytes >= MOST_MIXED_SHORT_BYTES))
        return false;
    batch->short_bytes += bytes <= SHORT_COPY_BYTES ? bytes : 0;
    batch->to[batch->count] = to;
    batch->from[batch->count] = from;
    batch->bytes[batch->count++] = bytes;
    return true;
}

/* cudaErrorNotSupported before CUDA 12.8. */
static inline cudaError_t batch_send(struct batch *batch, bool beside_kernels, cudaStream_t stream)
{
#if CUDART_VERSION >= 12080
    struct cudaMemcpyAttributes attributes = {
        .srcAccessOrder = cudaMemcpySrcAccessOrderStream,
        .flags = beside_kernels ? cudaMemcpyFlagPreferOverlapWithCompute : cudaMemcpyFlagDefault};
    size_t first = 0;
    return cudaMemcpyBatchAsync(batch->to, (void *)batch->from, batch->bytes, batch->count,
                                &attributes, &first, 1,
#if CUDART_VERSION < 13000
                                &(size_t){0}, /* which copy failed */
#endif
                                stream);
#else
    (void)batch, (void)beside_kernels, (void)stream;
    return cudaErrorNotSupported;
#endif
}
