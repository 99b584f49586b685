#include "suites/common/compat.h"

#if CUDART_VERSION >= 13000
static struct cudaMemLocation location_of(int device)
{
    if (device == cudaCpuDeviceId)
        return (struct cudaMemLocation){.type = cudaMemLocationTypeHost};
    return (struct cudaMemLocation){.type = cudaMemLocationTypeDevice, .id = device};
}
#endif

cudaError_t compat_prefetch(const void *memory, size_t bytes, int device, cudaStream_t stream)
{
#if CUDART_VERSION >= 13000
    return cudaMemPrefetchAsync(memory, bytes, location_of(device), 0, stream);
#else
    return cudaMemPrefetchAsync(memory, bytes, device, stream);
#endif
}

cudaError_t compat_discard_and_prefetch(void *memory, size_t bytes, int device, cudaStream_t stream)
{
#if CUDART_VERSION >= 13000
    struct cudaMemLocation location = location_of(device);
    size_t first = 0;
    return cudaMemDiscardAndPrefetchBatchAsync(&memory, &bytes, 1, &location, &first, 1, 0, stream);
#else
    (void)memory, (void)bytes, (void)device, (void)stream;
    return cudaErrorNotSupported;
#endif
}

cudaError_t compat_advise(const void *memory, size_t bytes, enum cudaMemoryAdvise advice,
                          int device)
{
#if CUDART_VERSION >= 13000
    return cudaMemAdvise(memory, bytes, advice, location_of(device));
#else
    return cudaMemAdvise(memory, bytes, advice, device);
#endif
}
